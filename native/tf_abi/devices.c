/* There is one device, the CPU. */
#include <strings.h>

#include "base.h"

const char tf_cpu_name[] = "/job:localhost/replica:0/task:0/device:CPU:0";

struct TF_DeviceList {
    const char *name, *type;
};

static bool is_part_of_cpu(const char *part, size_t length) {
    static const char *const parts[] = {
        "",           "job:localhost", "replica:0",    "task:0", "cpu:0",
        "device:CPU", "device:CPU:0",  "device:CPU:*", "cpu:*",
    };

    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (strlen(parts[i]) == length && strncasecmp(parts[i], part, length) == 0)
            return true;
    }
    return false;
}

ro_status tf_check_device(const char *name) {
    TF_TRY(tf_need(name, "the name of a device"));

    for (const char *part = name; *part;) {
        size_t length = strcspn(part, "/");
        if (!is_part_of_cpu(part, length))
            return tf_invalid("the device '%s' is not supported: there is only %s", name,
                              tf_cpu_name);
        part += length + (part[length] == '/');
    }
    return RO_OK;
}

TF_DeviceList *tf_list_devices(const void *owner, TF_Status *status) {
    static TF_DeviceList devices = {tf_cpu_name, "CPU"};
    return tf_report(status, tf_need(owner, "the context or session")) ? &devices : NULL;
}

void TF_DeleteDeviceList(TF_DeviceList *list) {
    (void)list;
}

int TF_DeviceListCount(const TF_DeviceList *list) {
    return list ? 1 : 0;
}

static bool has_device(const TF_DeviceList *list, int index, TF_Status *status) {
    return tf_report(status,
                     list && index == 0 ? RO_OK : tf_invalid("the list has no device %d", index));
}

const char *TF_DeviceListName(const TF_DeviceList *list, int index, TF_Status *status) {
    return has_device(list, index, status) ? list->name : NULL;
}

const char *TF_DeviceListType(const TF_DeviceList *list, int index, TF_Status *status) {
    return has_device(list, index, status) ? list->type : NULL;
}

/* TensorFlow gives every CPU this nominal figure, which limits nothing. */
int64_t TF_DeviceListMemoryBytes(const TF_DeviceList *list, int index, TF_Status *status) {
    return has_device(list, index, status) ? 256 << 20 : -1;
}

/* It changes when a device restarts, which ours never does. */
uint64_t TF_DeviceListIncarnation(const TF_DeviceList *list, int index, TF_Status *status) {
    return has_device(list, index, status) ? 1 : 0;
}
