// The types of the kernels' parameters, and how a list of JavaScript arguments is checked and bound to them.
#pragma once
#include "simd.h"

#define REQUIRE(condition) \
  if (!(condition)) return "expected " #condition

namespace {

// Row-major and contiguous. It takes three arguments: the array, its rows and its columns.
template <class Number>
struct Matrix {
  Number* data;
  Size rows, columns;
  Number* operator[](Size row) const { return data + row * columns; }
  Size size() const { return rows * columns; }
  bool is(Size r, Size c) const { return rows == r && columns == c; }
};
using In = Matrix<const float>;
using Out = Matrix<float>;

template <class First, class... Others>
bool sameShape(First first, Others... others) {
  return (others.is(first.rows, first.columns) && ...);
}

struct Indices {
  const int32_t* data;
  Size size;
  Size operator[](Size position) const { return data[position]; }

  bool allBelow(Size bound) const {
    uint32_t largest = 0;
    for (Size i = 0; i < size; i++) largest = __builtin_elementwise_max(largest, uint32_t(data[i]));
    return size == 0 || largest < bound;
  }

  // Whether these are the offsets of `groups` consecutive groups of `length` things in all.
  bool divides(Size length, Size groups) const {
    if (size != groups + 1 || data[0] != 0 || data[groups] != length) return false;
    bool ascending = true;
    for (Size i = 0; i < groups; i++) ascending &= data[i] <= data[i + 1];
    return ascending;
  }
};

class Reader {
 public:
  Reader(Argument* arguments, int count) : arguments(arguments), count(count) {}

  float read(float*) { return take(Argument::NUMBER).value; }
  bool read(bool*) { return take(Argument::NUMBER).value != 0; }
  In read(In*) { return matrix<const float>(false); }
  Out read(Out*) { return matrix<float>(true); }

  Size read(Size*) {
    double value = take(Argument::NUMBER).value;
    bool whole = value >= 0 && value <= INT32_MAX && value == double(Size(value));
    valid &= whole;
    return whole ? Size(value) : 0;
  }

  Indices read(Indices*) {
    Argument& array = take(Argument::INTEGERS);
    return {static_cast<const int32_t*>(array.data), Size(array.value)};
  }

  bool succeeded() const { return valid && next == count && !overwritesIndices(); }

 private:
  Argument* arguments;
  int count, next = 0;
  bool valid = true;
  Argument missing = {};

  Argument& take(Argument::Kind kind) {
    valid &= next < count && arguments[next].kind == kind;
    return valid ? arguments[next++] : missing;
  }

  template <class Number>
  Matrix<Number> matrix(bool written) {
    Argument& array = take(Argument::FLOATS);
    array.written = written;
    Matrix<Number> result = {static_cast<Number*>(array.data), read((Size*)nullptr), read((Size*)nullptr)};
    valid &= result.size() == Size(array.value) && result.size() <= INT32_MAX;
    return result;
  }

  // Indices are checked once, so they must not change while the kernel runs.
  bool overwritesIndices() const {
    auto begin = [](const Argument& array) { return uint64_t(uintptr_t(array.data)); };
    auto end = [&](const Argument& array) { return begin(array) + 4 * uint64_t(array.value); };
    for (const Argument* a = arguments; a < arguments + count; a++) {
      if (a->kind != Argument::INTEGERS) continue;
      for (const Argument* b = arguments; b < arguments + count; b++) {
        if (b->written && larger(begin(*a), begin(*b)) < smaller(end(*a), end(*b))) return true;
      }
    }
    return false;
  }
};

template <class... Parameters>
Error bind(Error (*kernel)(Team&, Parameters...), Team& team, Reader reader) {
  // Unlike those of a function, the arguments of a braced initialiser are evaluated in order.
  struct Call {
    Error error;
    Call(decltype(kernel) function, Team& team, const Reader& reader, Parameters... values)
        : error(reader.succeeded() ? function(team, values...) : "an argument has the wrong type or length") {}
  };
  return Call{kernel, team, reader, reader.read((Parameters*)nullptr)...}.error;
}

}  // namespace
