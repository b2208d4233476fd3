// Templates, virtual calls and exceptions: many small functions that are inlined and deleted.
namespace shapes {

void mayThrow(int);

template <typename T> class Stack {
public:
  ~Stack() { delete[] items_; }
  void push(const T &item) {
    if (size_ == capacity_)
      grow();
    items_[size_++] = item;
  }
  T *begin() { return items_; }
  T *end() { return items_ + size_; }

private:
  void grow() {
    capacity_ = capacity_ * 2 + 1;
    T *larger = new T[capacity_];
    for (int i = 0; i < size_; ++i)
      larger[i] = items_[i];
    delete[] items_;
    items_ = larger;
  }

  T *items_ = nullptr;
  int size_ = 0;
  int capacity_ = 0;
};

struct Shape {
  virtual double area() const = 0;
};

struct Square : Shape {
  explicit Square(double s) : side(s) {}
  double area() const override { return side * side; }
  double side;
};

double total(int count) {
  Stack<double> areas;
  for (int i = 0; i < count; ++i) {
    try {
      mayThrow(i);
    } catch (int) {
      continue;
    }
    const Square square(i);
    areas.push(static_cast<const Shape &>(square).area());
  }
  double sum = 0;
  for (const double area : areas)
    sum += area;
  return sum;
}

} // namespace shapes
