// A fast matrix product for numpy in a browser, where it has no BLAS.
//
// Importing this module puts `multiply` behind numpy's own matmul and dot for float32 and float64,
// so that a learner's `@` is fast and no Python has to know. The method is Goto's: copy blocks of
// both matrices into the order in which they will be read, and keep a small tile of the result in
// vector registers while a long sum is added up.

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <Python.h>
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>
#include <wasm_simd128.h>

#include <algorithm>
#include <cstring>

namespace {

template <class Number> using Vector [[gnu::vector_size(16)]] = Number;

#ifdef __wasm_relaxed_simd__
inline Vector<float> add_product(Vector<float> sum, Vector<float> a, Vector<float> b) {
  return __builtin_wasm_relaxed_madd_f32x4(a, b, sum);
}
inline Vector<double> add_product(Vector<double> sum, Vector<double> a, Vector<double> b) {
  return __builtin_wasm_relaxed_madd_f64x2(a, b, sum);
}
#else
template <class Any> inline Any add_product(Any sum, Any a, Any b) { return sum + a * b; }
#endif

// A tile's sums, with the numbers that they are made from, must fit the processor's 16 registers.
constexpr int TILE_ROWS = 4, TILE_VECTORS = 2;
template <class Number> constexpr int LANES = 16 / sizeof(Number);
template <class Number> constexpr int TILE_COLUMNS = TILE_VECTORS * LANES<Number>;
// A block of the left matrix stays in the second-level cache, and a strip of the right in the first.
constexpr int BLOCK_ROWS = 32 * TILE_ROWS, BLOCK_DEPTH = 256;

// A matrix as numpy describes it. Its steps are in bytes, and may be zero or negative.
template <class Number> struct Matrix {
  char *start;
  npy_intp row_step, column_step;

  Number &at(npy_intp row, npy_intp column) const {
    return *reinterpret_cast<Number *>(start + row * row_step + column * column_step);
  }
  Matrix from(npy_intp row, npy_intp column) const {
    return {reinterpret_cast<char *>(&at(row, column)), row_step, column_step};
  }
  Matrix transposed() const { return {start, column_step, row_step}; }
};

// Copy four rows and four columns of a matrix that is stored column by column.
inline void transpose_square(Matrix<float> square, float *packed, int width) {
  v128_t columns[4];
  for (int it = 0; it < 4; it++) columns[it] = wasm_v128_load(&square.at(0, it));
  v128_t top_left = wasm_i32x4_shuffle(columns[0], columns[1], 0, 4, 1, 5);
  v128_t top_right = wasm_i32x4_shuffle(columns[2], columns[3], 0, 4, 1, 5);
  v128_t bottom_left = wasm_i32x4_shuffle(columns[0], columns[1], 2, 6, 3, 7);
  v128_t bottom_right = wasm_i32x4_shuffle(columns[2], columns[3], 2, 6, 3, 7);
  wasm_v128_store(packed, wasm_i64x2_shuffle(top_left, top_right, 0, 2));
  wasm_v128_store(packed + width, wasm_i64x2_shuffle(top_left, top_right, 1, 3));
  wasm_v128_store(packed + 2 * width, wasm_i64x2_shuffle(bottom_left, bottom_right, 0, 2));
  wasm_v128_store(packed + 3 * width, wasm_i64x2_shuffle(bottom_left, bottom_right, 1, 3));
}

// Copy a strip of `columns` into consecutive memory, row by row, padded with zeros to `WIDTH`.
template <int WIDTH, class Number>
void pack(Matrix<Number> strip, int depth, int columns, Number *__restrict packed) {
  if (columns == WIDTH && strip.column_step == sizeof(Number)) {
    for (int row = 0; row < depth; row++)
      std::memcpy(packed + row * WIDTH, &strip.at(row, 0), WIDTH * sizeof(Number));
  } else {
    int row = 0;
    if constexpr (sizeof(Number) == 4)
      for (; columns == WIDTH && strip.row_step == 4 && row + 4 <= depth; row += 4)
        for (int column = 0; column < WIDTH; column += 4)
          transpose_square(strip.from(row, column), packed + row * WIDTH + column, WIDTH);
    for (; row < depth; row++)
#pragma unroll
      for (int column = 0; column < WIDTH; column++)
        packed[row * WIDTH + column] = column < columns ? strip.at(row, column) : 0;
  }
}

// One tile of the result, from two packed strips. A later block adds to what the first one stored.
template <class Number>
[[gnu::noinline]] void multiply_tile(const Number *left, const Vector<Number> *right, int depth,
                                     Matrix<Number> out, int rows, int columns, bool is_first) {
  Vector<Number> sums[TILE_ROWS][TILE_VECTORS] = {};
#pragma nounroll  // Unrolled, Chromium runs out of registers and loses a quarter of the speed.
  for (int step = 0; step < depth; step++, left += TILE_ROWS, right += TILE_VECTORS)
#pragma unroll
    for (int row = 0; row < TILE_ROWS; row++)
#pragma unroll
      for (int part = 0; part < TILE_VECTORS; part++)  // x - 0 is x, copied into every lane.
        sums[row][part] = add_product(sums[row][part], left[row] - Vector<Number>{}, right[part]);

  bool is_plain = columns == TILE_COLUMNS<Number> && out.column_step == sizeof(Number);
#pragma unroll
  for (int row = 0; row < TILE_ROWS; row++) {
    if (row >= rows) break;
    Vector<Number> line[TILE_VECTORS];
    std::copy_n(sums[row], TILE_VECTORS, line);
    if (is_plain) {
      for (int part = 0; part < TILE_VECTORS; part++) {
        Number *place = &out.at(row, 0) + part * LANES<Number>;
        if (!is_first) line[part] += Vector<Number>(wasm_v128_load(place));
        wasm_v128_store(place, line[part]);
      }
    } else {
      for (int column = 0; column < columns; column++) {
        Number sum = line[column / LANES<Number>][column % LANES<Number>];
        out.at(row, column) = is_first ? sum : out.at(row, column) + sum;
      }
    }
  }
}

template <class Number>
void multiply(Matrix<Number> left, Matrix<Number> right, Matrix<Number> out, int rows, int depth,
              int columns) {
  constexpr int WIDTH = TILE_COLUMNS<Number>;
  static Number left_block[BLOCK_ROWS * BLOCK_DEPTH];  // There is only ever one thread.
  static Vector<Number> right_strip[BLOCK_DEPTH * TILE_VECTORS];

  for (int top = 0; top < rows; top += BLOCK_ROWS) {
    int height = std::min(BLOCK_ROWS, rows - top);
    for (int done = 0; done < depth; done += BLOCK_DEPTH) {
      int length = std::min(BLOCK_DEPTH, depth - done);
      for (int row = 0; row < height; row += TILE_ROWS)
        pack<TILE_ROWS>(left.from(top + row, done).transposed(), length,
                        std::min(TILE_ROWS, height - row), left_block + row * length);
      for (int column = 0; column < columns; column += WIDTH) {
        int width = std::min(WIDTH, columns - column);
        pack<WIDTH>(right.from(done, column), length, width,
                    reinterpret_cast<Number *>(right_strip));
        for (int row = 0; row < height; row += TILE_ROWS)
          multiply_tile(left_block + row * length, right_strip, length, out.from(top + row, column),
                        std::min(TILE_ROWS, height - row), width, done == 0);
      }
    }
  }
}

template <class Number> PyUFuncGenericFunction numpys_loop;

// matmul's inner loop. numpy has broadcast the operands, and made their types alike.
template <class Number>
void matmul_loop(char **operands, const npy_intp *sizes, const npy_intp *steps, void *extra) {
  npy_intp stacked = sizes[0], rows = sizes[1], depth = sizes[2], columns = sizes[3];
  // With one column, or next to nothing to add up, the copying would cost more than it saves.
  if (columns == 1 || depth == 0 || double(rows) * depth * columns < 256)
    return numpys_loop<Number>(operands, sizes, steps, extra);
  for (npy_intp number = 0; number < stacked; number++) {
    auto matrix = [&](int it) {
      return Matrix<Number>{operands[it] + number * steps[it], steps[3 + 2 * it], steps[4 + 2 * it]};
    };
    multiply(matrix(0), matrix(1), matrix(2), rows, depth, columns);
  }
}

template <class Number> bool replace_loop(PyObject *matmul, int type) {
  int types[] = {type, type, type};
  auto *function = reinterpret_cast<PyUFuncObject *>(matmul);
  return !PyUFunc_ReplaceLoopBySignature(function, matmul_loop<Number>, types, &numpys_loop<Number>);
}

// Whether dot(left, right) is left @ right. For stacks and for single numbers it is not.
bool is_matmul(PyObject *left, PyObject *right) {
  if (!PyArray_CheckExact(left) || !PyArray_CheckExact(right)) return false;
  auto *a = reinterpret_cast<PyArrayObject *>(left), *b = reinterpret_cast<PyArrayObject *>(right);
  int rank = PyArray_NDIM(a);
  return (rank == 1 || rank == 2) && PyArray_NDIM(b) == 2 && PyArray_ISNUMBER(a) &&
         PyArray_ISNUMBER(b) && PyArray_DIM(a, rank - 1) == PyArray_DIM(b, 0);
}

template <bool IS_METHOD> PyCFunctionFastWithKeywords numpys_dot;

// numpy.dot(left, right) and left.dot(right). All else, and every error, is left to numpy.
template <bool IS_METHOD>
PyObject *dot(PyObject *self, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords) {
  if (!keywords && count == (IS_METHOD ? 1 : 2)) {
    PyObject *left = IS_METHOD ? self : arguments[0], *right = arguments[count - 1];
    if (is_matmul(left, right)) return PyNumber_MatrixMultiply(left, right);
  }
  return numpys_dot<IS_METHOD>(self, arguments, count, keywords);
}

// dot has no loop to replace. Changing its entry in numpy's table keeps its name and its help.
template <bool IS_METHOD> bool replace_dot(PyMethodDef *table) {
  while (table->ml_name && std::strcmp(table->ml_name, "dot")) table++;
  if (!table->ml_name || table->ml_flags != (METH_FASTCALL | METH_KEYWORDS)) return false;
  numpys_dot<IS_METHOD> = reinterpret_cast<PyCFunctionFastWithKeywords>(table->ml_meth);
  table->ml_meth = reinterpret_cast<PyCFunction>(dot<IS_METHOD>);
  return true;
}

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "products", "A fast matrix product.", -1};

}  // namespace

PyMODINIT_FUNC PyInit_products() {
  import_array();
  import_umath();
  PyObject *core = PyImport_ImportModule("numpy._core._multiarray_umath");
  PyObject *matmul = core ? PyObject_GetAttrString(core, "matmul") : nullptr;
  if (!matmul) return nullptr;
  if (replace_loop<float>(matmul, NPY_FLOAT) && replace_loop<double>(matmul, NPY_DOUBLE) &&
      replace_dot<false>(PyModule_GetDef(core)->m_methods) &&
      replace_dot<true>(PyArray_Type.tp_methods))
    return PyModule_Create(&definition);
  return PyErr_Format(PyExc_ImportError, "This numpy's products cannot be replaced.");
}
