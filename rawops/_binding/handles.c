/*
 * The part of the cffi extension that keeps Ctrl-C from leaking a handle or from being lost.
 * build.py puts it before cffi's own code.
 *
 * A signal's handler may raise between any two steps of Python code, and what it raises inside a
 * finalizer is thrown away. So a handle has its owner before Python sees it, and is released by C.
 */

/* Objects of cffi's, which start_handles looks up. */
static PyObject *gc_function, *release_function;
static struct _cffi_ctypedescr *any_type, *tensor_type, *tensors_type;

/* Takes a new reference to a cdata, and gives one that releases `handle` when it is dropped. */
static PyObject *own(PyObject *pointer, void *handle) {
    if (!handle)
        return pointer;

    PyObject *owner =
        pointer ? PyObject_CallFunctionObjArgs(gc_function, pointer, release_function, NULL) : NULL;
    if (!owner)
        ro_release(handle);
    Py_XDECREF(pointer);
    return owner;
}

/* retained(handle): a borrowed handle, as an owner of its own. */
static PyObject *retained(PyObject *module, PyObject *pointer) {
    void *handle = _cffi_to_c_pointer(pointer, any_type);
    return PyErr_Occurred() ? NULL : own(Py_NewRef(pointer), ro_retain(handle));
}

/* A list that owns these tensors, with None for NULL. If that fails, they are released. */
static PyObject *own_all(ro_tensor **tensors, Py_ssize_t count) {
    PyObject *list = PyList_New(count);

    for (Py_ssize_t i = 0; i < count; i++) {
        char *tensor = (char *)tensors[i];
        if (!list) {
            ro_release(tensor);
            continue;
        }

        PyObject *item =
            tensor ? own(_cffi_from_c_pointer(tensor, tensor_type), tensor) : Py_NewRef(Py_None);
        if (!item || PyList_SetItem(list, i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

/*
 * collect(function, count, *arguments): calls a function that stores tensors through pointers. Each
 * `...` among the arguments, of which there are one or two, stands for room for `count` of them.
 * The result is a list of them all, or None if the function failed.
 */
static PyObject *collect(PyObject *module, PyObject *const *args, Py_ssize_t num_args) {
    Py_ssize_t count = PyLong_AsSsize_t(args[1]), used = 0;
    if (count < 0)
        return NULL;

    ro_tensor **room = PyMem_Calloc(2 * count + 1, sizeof *room);
    PyObject *arguments = room ? PyTuple_New(num_args - 2) : PyErr_NoMemory();

    for (Py_ssize_t i = 2; arguments && i < num_args; i++) {
        int is_room = args[i] == Py_Ellipsis;
        PyObject *item = is_room ? _cffi_from_c_pointer((char *)(room + used), tensors_type)
                                 : Py_NewRef(args[i]);
        used += is_room * count;
        if (!item || PyTuple_SetItem(arguments, i - 2, item) < 0)
            Py_CLEAR(arguments);
    }

    PyObject *status = arguments ? PyObject_Call(args[0], arguments, NULL) : NULL, *result = NULL;
    if (status)
        result = PyObject_IsTrue(status) ? Py_NewRef(Py_None) : own_all(room, used);

    Py_XDECREF(status);
    Py_XDECREF(arguments);
    PyMem_Free(room);
    return result;
}

/* Stores one more reference to each tensor, for the library to take. */
static void hand_over(ro_tensor **to, ro_tensor *const *from, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        to[i] = ro_retain(from[i]);
}

/* ro_variable_assign, for a variable that has a value whose shape the new one must keep. */
static ro_status assign_again(ro_context *context, const ro_tensor *handle, ro_tensor *value) {
    return ro_variable_form(handle) < 0 ? ro_error_code()
                                        : ro_variable_assign(context, handle, value, 1);
}

/* ---- Exceptions in callbacks ---------------------------------------------------------------- */

/* What Python raised on this thread while the library was running. */
static _Thread_local PyObject *kept_exception;

static void keep(PyObject *exception, PyObject *traceback) {
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    Py_XDECREF(kept_exception);
    kept_exception = Py_NewRef(exception);
}

/* keep_exception(kind, exception, traceback): the `onerror` of a cffi callback. */
static PyObject *keep_exception(PyObject *module, PyObject *const *args, Py_ssize_t num_args) {
    keep(args[1], args[2]);
    Py_RETURN_NONE;
}

/* The library's interrupt hook. */
static int32_t poll_signals(void) {
    if (kept_exception)
        return 1;

    PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred() && PyErr_CheckSignals() < 0) {
        PyObject *kind, *exception, *traceback;
        PyErr_Fetch(&kind, &exception, &traceback);
        PyErr_NormalizeException(&kind, &exception, &traceback);
        keep(exception, traceback);
        Py_DECREF(kind);
        Py_DECREF(exception);
        Py_XDECREF(traceback);
    }
    PyGILState_Release(state);
    return kept_exception != NULL;
}

/* Every call that can call back ends here, so no caller can overlook a kept exception. */
static PyObject *unless_raised(PyObject *result) {
    PyObject *exception = kept_exception;
    if (!exception)
        return result;

    kept_exception = NULL;
    Py_XDECREF(result);
    PyErr_Restore(PyObject_Type(exception), exception, PyException_GetTraceback(exception));
    return NULL;
}

/* ---- The module ----------------------------------------------------------------------------- */

static PyMethodDef handle_functions[] = {
    {"retained", retained, METH_O, NULL},
    {"collect", (PyCFunction)(void (*)(void))collect, METH_FASTCALL, NULL},
    {"keep_exception", (PyCFunction)(void (*)(void))keep_exception, METH_FASTCALL, NULL},
    {0},
};

static int find_type(PyObject *ffi, const char *name, struct _cffi_ctypedescr **type) {
    *type = (struct _cffi_ctypedescr *)PyObject_CallMethod(ffi, "typeof", "s", name);
    return *type != NULL;
}

static int start_handles(PyObject *module) {
    PyObject *ffi = PyObject_GetAttrString(module, "ffi");
    PyObject *lib = ffi ? PyObject_GetAttrString(module, "lib") : NULL;

    int is_ready = lib && (gc_function = PyObject_GetAttrString(ffi, "gc")) &&
                   (release_function = PyObject_GetAttrString(lib, "ro_release")) &&
                   find_type(ffi, "void *", &any_type) &&
                   find_type(ffi, "ro_tensor *", &tensor_type) &&
                   find_type(ffi, "ro_tensor **", &tensors_type) &&
                   PyModule_AddFunctions(module, handle_functions) == 0;
    Py_XDECREF(lib);
    Py_XDECREF(ffi);
    return is_ready;
}
