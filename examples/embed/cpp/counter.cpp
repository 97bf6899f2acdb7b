// Four threads add to one variable and lose no update. Smart pointers own the handles.
#include <iostream>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include <rawops.h>

struct Release {
    void operator()(void *handle) const {
        ro_release(handle);
    }
};

template <typename T> using Handle = std::unique_ptr<T, Release>;

static void check(bool failed) {
    if (failed)
        throw std::runtime_error(ro_error_message());
}

template <typename T> Handle<T> own(T *handle) {
    check(!handle);
    return Handle<T>(handle);
}

class Counter {
  public:
    Counter() {
        auto zero = own(ro_tensor_from_int(RO_INT64, 0));
        check(ro_variable_assign(context.get(), variable.get(), zero.get(), 1));
    }

    void add(const Handle<ro_tensor> &amount) {
        check(ro_variable_assign_add(context.get(), variable.get(), amount.get()));
    }

    int64_t value() const {
        int64_t count;
        check(ro_tensor_get_int(own(ro_variable_read(variable.get())).get(), 0, &count));
        return count;
    }

  private:
    Handle<ro_context> context = own(ro_context_new());
    Handle<ro_tensor> variable = own(ro_variable_new(context.get(), RO_INT64, nullptr));
};

// The library is ready before any of a program's own constructors run.
static Counter counter;

int main() {
    auto one = own(ro_tensor_from_int(RO_INT64, 1));

    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++) {
        threads.emplace_back([&] {
            for (int step = 0; step < 10000; step++)
                counter.add(one);
        });
    }
    for (auto &thread : threads)
        thread.join();
    std::cout << "count: " << counter.value() << '\n';

    try {
        counter.add(own(ro_tensor_from_float(RO_FLOAT32, 0.5)));
    } catch (const std::runtime_error &error) {
        std::cout << "refused: " << error.what() << '\n';
    }
}
