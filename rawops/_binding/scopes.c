/*
 * The part of the cffi extension that scopes.py declares and explains. An `__exit__` that
 * is written in Python can be interrupted before its first line, and then undoes nothing.
 */

static PyObject *enter_name, *exit_name, *scopes_key;

/* This thread's open scopes, borrowed. Each entry is a list: the scope, and then its undo steps. */
static PyObject *open_scopes(void) {
    PyObject *locals = PyThreadState_GetDict();
    if (!locals)
        return PyErr_NoMemory();

    PyObject *scopes = PyDict_GetItem(locals, scopes_key);
    if (!scopes && (scopes = PyList_New(0))) {
        int failed = PyDict_SetItem(locals, scopes_key, scopes);
        Py_DECREF(scopes);
        return failed ? NULL : scopes;
    }
    return scopes;
}

/* Moves the current exception, if any, to `kept`. Nothing replaces one like KeyboardInterrupt. */
static void set_aside(PyObject *kept[3]) {
    if (!PyErr_Occurred())
        return;
    if (kept[0] && !PyErr_GivenExceptionMatches(kept[0], PyExc_Exception)) {
        PyErr_Clear();
        return;
    }

    for (int i = 0; i < 3; i++)
        Py_XDECREF(kept[i]);
    PyErr_Fetch(&kept[0], &kept[1], &kept[2]);
}

/* A step is a function and its arguments. If it raises, it may only have been interrupted. */
static void undo(PyObject *step, PyObject *kept[3]) {
    enum { MOST_TRIES = 4 };
    PyObject *result = NULL;

    for (int tries = 0; !result && tries < MOST_TRIES; tries++) {
        result = PyObject_Call(PyTuple_GetItem(step, 0), PyTuple_GetItem(step, 1), NULL);
        set_aside(kept);
    }
    Py_XDECREF(result);
}

/* Undoes this thread's latest entry into a scope, if any. Gives None, unless something raised. */
static PyObject *close_scope(PyObject *scope) {
    PyObject *kept[3] = {NULL};
    set_aside(kept);

    PyObject *scopes = open_scopes();
    Py_ssize_t place = scopes ? PyList_Size(scopes) - 1 : -1;
    while (place >= 0 && PyList_GetItem(PyList_GetItem(scopes, place), 0) != scope)
        place--;

    if (place >= 0) {
        PyObject *entry = Py_NewRef(PyList_GetItem(scopes, place));
        PySequence_DelItem(scopes, place);
        set_aside(kept);
        for (Py_ssize_t i = PyList_Size(entry) - 1; i > 0; i--)
            undo(PyList_GetItem(entry, i), kept);
        Py_DECREF(entry);
    }

    set_aside(kept);
    if (!kept[0])
        Py_RETURN_NONE;
    PyErr_Restore(kept[0], kept[1], kept[2]);
    return NULL;
}

static PyObject *scope_enter(PyObject *self, PyObject *unused) {
    PyObject *scopes = open_scopes();
    PyObject *entry = scopes ? Py_BuildValue("[O]", self) : NULL;
    int failed = !entry || PyList_Append(scopes, entry) < 0;
    Py_XDECREF(entry);
    if (failed)
        return NULL;

    PyObject *result = PyObject_CallMethodObjArgs(self, enter_name, NULL);
    return result ? result : close_scope(self);
}

static PyObject *scope_exit(PyObject *self, PyObject *const *args, Py_ssize_t num_args) {
    PyObject *has_failed = num_args > 0 && args[0] != Py_None ? Py_True : Py_False;

    Py_XDECREF(PyObject_CallMethodObjArgs(self, exit_name, has_failed, NULL));
    return close_scope(self);
}

static PyObject *do_nothing(PyObject *self, PyObject *unused) {
    Py_RETURN_NONE;
}

/* Gives the scope that is being entered a step. It takes `arguments`, which may be NULL. */
static int add_step(PyObject *function, PyObject *arguments) {
    PyObject *scopes = arguments ? open_scopes() : NULL;
    PyObject *entry = scopes ? PyList_GetItem(scopes, PyList_Size(scopes) - 1) : NULL;
    PyObject *step = entry ? PyTuple_Pack(2, function, arguments) : NULL;

    int is_added = step && PyList_Append(entry, step) == 0;
    Py_XDECREF(step);
    Py_XDECREF(arguments);
    return is_added;
}

static PyObject *on_exit_function(PyObject *module, PyObject *args) {
    PyObject *arguments = PyTuple_GetSlice(args, 1, PyTuple_Size(args));
    return add_step(PyTuple_GetItem(args, 0), arguments) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *acquire(PyObject *module, PyObject *const *args, Py_ssize_t num_args) {
    PyObject *handle = PyObject_CallObject(args[0], args[1]);

    if (handle && PyObject_IsTrue(handle) && !add_step(args[2], PyTuple_Pack(1, handle)))
        Py_CLEAR(handle);
    return handle;
}

static PyMethodDef scope_methods[] = {
    {"__enter__", scope_enter, METH_NOARGS, NULL},
    {"__exit__", (PyCFunction)(void (*)(void))scope_exit, METH_FASTCALL, NULL},
    {"_exit", do_nothing, METH_O, NULL},
    {0},
};

static PyMethodDef scope_functions[] = {
    {"on_exit", on_exit_function, METH_VARARGS, NULL},
    {"acquire", (PyCFunction)(void (*)(void))acquire, METH_FASTCALL, NULL},
    {0},
};

static int start_scopes(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_methods, scope_methods}, {0}};
    PyType_Spec spec = {"rawops._native.Scope", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                        slots};
    PyObject *type = PyType_FromSpec(&spec);

    int is_ready = type && PyModule_AddObjectRef(module, "Scope", type) == 0 &&
                   (enter_name = PyUnicode_InternFromString("_enter")) &&
                   (exit_name = PyUnicode_InternFromString("_exit")) &&
                   (scopes_key = PyUnicode_InternFromString("rawops.scopes")) &&
                   PyModule_AddFunctions(module, scope_functions) == 0;
    Py_XDECREF(type);
    return is_ready;
}
