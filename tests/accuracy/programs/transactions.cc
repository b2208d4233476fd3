// Exceptions: unwinding through destructors, nested handlers and a rethrow.

#include <cstdio>
#include <cstdlib>
#include <exception>

struct Overdrawn : std::exception {
  explicit Overdrawn(long by) : amount(by) {}
  const char *what() const noexcept override { return "overdrawn"; }
  long amount;
};

struct Account {
  long balance;

  void withdraw(long amount) {
    if (amount > balance)
      throw Overdrawn(amount - balance);
    balance -= amount;
  }
};

class Rollback {
public:
  explicit Rollback(Account &account) : account_(account), saved_(account.balance) {}
  ~Rollback() {
    if (!kept_)
      account_.balance = saved_;
  }
  void keep() { kept_ = true; }

private:
  Account &account_;
  long saved_;
  bool kept_ = false;
};

static void payAll(Account &from, Account *to, const long *amounts, int count) {
  Rollback rollback(from);
  for (int i = 0; i < count; ++i) {
    try {
      from.withdraw(amounts[i]);
    } catch (const Overdrawn &error) {
      if (error.amount > 10)
        throw;
      continue;
    }
    to[i].balance += amounts[i];
  }
  rollback.keep();
}

long settle(Account &from, Account *to, const long *amounts, int count) noexcept {
  try {
    payAll(from, to, amounts, count);
    return from.balance;
  } catch (const std::exception &error) {
    std::fputs(error.what(), stderr);
  } catch (...) {
    std::exit(3);
  }
  return -1;
}
