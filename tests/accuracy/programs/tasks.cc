// Coroutines: tasks that await one another, and hand over by symmetric transfer.

#include <coroutine>

struct Task {
  struct promise_type {
    int result = 0;
    std::coroutine_handle<> waiter = std::noop_coroutine();

    struct Final {
      bool await_ready() noexcept { return false; }
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept {
        return own.promise().waiter;
      }
      void await_resume() noexcept {}
    };

    Task get_return_object() {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_always initial_suspend() { return {}; }
    Final final_suspend() noexcept { return {}; }
    void return_value(int value) { result = value; }
    void unhandled_exception() { result = -1; }
  };

  explicit Task(std::coroutine_handle<promise_type> own) : handle(own) {}
  ~Task() { handle.destroy(); }

  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) {
    handle.promise().waiter = waiter;
    return handle;
  }
  int await_resume() { return handle.promise().result; }

  std::coroutine_handle<promise_type> handle;
};

int fetch(int key);

static Task lookUp(int key) {
  if (key < 0)
    throw key;
  co_return fetch(key) + 1;
}

static Task sumOf(int first, int last) {
  int total = 0;
  for (int key = first; key < last; ++key)
    total += co_await lookUp(key);
  co_return total;
}

int run(int count) {
  Task task = sumOf(0, count);
  task.handle.resume();
  return task.await_resume();
}
