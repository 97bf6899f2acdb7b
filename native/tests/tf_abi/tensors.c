/* Statuses, buffers, strings and tensors. */
#include "probe.h"

static int releases;

static void count_release(void *data, size_t bytes, void *argument) {
    (void)data;
    releases += bytes > 0 && argument == &releases;
}

static void count_buffer(void *data, size_t bytes) {
    count_release(data, bytes, &releases);
}

static void statuses_and_buffers(void) {
    printf("new status: %d '%s'\n", TF_GetCode(status), TF_Message(status));
    TF_SetStatus(status, 5, "lost");
    printf("set status: %d '%s'\n", TF_GetCode(status), TF_Message(status));
    TF_SetStatus(status, 0, "dropped");
    printf("cleared status: %d '%s'\n", TF_GetCode(status), TF_Message(status));

    TF_Buffer *buffer = TF_NewBufferFromString("a\0b", 3);
    printf("length: %zu\n", TF_GetBuffer(buffer).length);
    show_buffer("copied", buffer);

    buffer = TF_NewBuffer();
    *buffer = (TF_Buffer){"lent", 4, count_buffer};
    releases = 0;
    show_buffer("lent", buffer);
    printf("buffer releases: %d\n", releases);

    TF_DeleteBuffer(NULL);
    TF_DeleteTensor(NULL);
    TF_DeleteStatus(NULL);
}

static void strings(void) {
    static const char text[] = "a text that is too long for the small form";
    static const size_t lengths[] = {0, 3, 22, 23, sizeof text - 1};
    TF_Tensor *tensor = TF_AllocateTensor(STRING, DIMS(5), 5 * sizeof(TF_TString));
    TF_TString *elements = TF_TensorData(tensor);

    for (int i = 0; i < 5; i++) {
        TF_StringInit(&elements[i]);
        TF_StringCopy(&elements[i], text, sizeof text - 1);
        TF_StringCopy(&elements[i], text, lengths[i]);
        printf("string: '%s'\n", TF_StringGetDataPointer(&elements[i]));
        printf("size: %zu\n", TF_StringGetSize(&elements[i]));
        TF_StringDealloc(&elements[i]);
    }
    TF_DeleteTensor(tensor);
}

static void lent_memory(void) {
    static _Alignas(64) float data[] = {1, 2, 3, 4, 5};

    for (int offset = 0; offset < 2; offset++) {
        releases = 0;
        TF_Tensor *tensor =
            TF_NewTensor(FLOAT, DIMS(2, 2), data + offset, 16, count_release, &releases);
        printf("offset %d: shares %d, bytes %zu, releases %d\n", offset,
               TF_TensorData(tensor) == data + offset, TF_TensorByteSize(tensor), releases);

        TFE_TensorHandle *handle = TFE_NewTensorHandle(tensor, status);
        show("tensor", tensor);
        printf("releases with a handle left: %d\n", releases);
        show("handle", TFE_TensorHandleResolve(handle, status));
        TFE_DeleteTensorHandle(handle);
        printf("releases at the end: %d\n", releases);
    }

    releases = 0;
    TF_Tensor *refused = TF_NewTensor(FLOAT, DIMS(9), data, 16, count_release, &releases);
    printf("too few bytes: made %d, releases %d\n", refused != NULL, releases);
}

void probe_tensors(void) {
    statuses_and_buffers();
    strings();
    lent_memory();

    printf("dtype sizes:");
    for (int dtype = 1; dtype <= 25; dtype++)
        printf(" %zu", TF_DataTypeSize(dtype));
    printf("\n");

    show("empty", counting(0, DIMS(0, 3)));
    show("complex", TF_AllocateTensor(COMPLEX64, DIMS(2), 16));

    TF_Tensor *from = counting(1, DIMS(2)), *to = integer(0);
    TF_TensorBitcastFrom(from, INT32, to, DIMS(3), status);
    show_code("bitcast to another size");
    TF_TensorBitcastFrom(from, INT32, to, DIMS(2, 1), status);
    TF_DeleteTensor(from);
    show("bitcast", to);
}
