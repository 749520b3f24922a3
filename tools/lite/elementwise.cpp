// numpy's arithmetic in a browser takes one number at a time. Importing this module gives it loops
// that take four float32 or two float64, with the very same results. An optimizer's step is made
// of these.

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <Python.h>
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>
#include <wasm_simd128.h>

#include <algorithm>
#include <cstdlib>

namespace {

template <class Number> using Vector [[gnu::vector_size(16)]] = Number;

// One loop of numpy's, for a function of INPUTS numbers that `Formula` works out on vectors.
template <class Number, int INPUTS, class Formula> struct Loop {
  static constexpr int SIZE = sizeof(Number), LANES = 16 / SIZE;
  static inline PyUFuncGenericFunction numpys;

  // Each input must be consecutive or one number. cumsum reads what it has only just written.
  static bool is_plain(char **operands, const npy_intp *steps) {
    for (int input = 0; input < INPUTS; input++) {
      long distance = std::labs(operands[input] - operands[INPUTS]);
      if ((steps[input] && steps[input] != SIZE) || (distance && distance < 16)) return false;
    }
    return steps[INPUTS] == SIZE;
  }

  static Vector<Number> load(const char *start, npy_intp step, npy_intp position) {
    if (step) return Vector<Number>(wasm_v128_load(start + position * SIZE));
    return *reinterpret_cast<const Number *>(start) - Vector<Number>{};
  }

  static void run(char **operands, const npy_intp *sizes, const npy_intp *steps, void *extra) {
    if (sizes[0] < LANES || !is_plain(operands, steps)) return numpys(operands, sizes, steps, extra);
    char *first = operands[0], *last = operands[INPUTS - 1], *out = operands[INPUTS];
    npy_intp first_step = steps[0], last_step = steps[INPUTS - 1];
    npy_intp left_over = sizes[0] % LANES, whole = sizes[0] - left_over;
    for (npy_intp at = 0; at < whole; at += LANES)
      wasm_v128_store(out + at * SIZE, Formula{}(load(first, first_step, at), load(last, last_step, at)));
    char *rest[INPUTS + 1];
    for (int it = 0; it <= INPUTS; it++) rest[it] = operands[it] + whole * steps[it];
    if (left_over) numpys(rest, &left_over, steps, extra);
  }

  static bool replace(PyObject *function, int type) {
    int types[] = {type, type, type};
    auto *ufunc = reinterpret_cast<PyUFuncObject *>(function);
    return !PyUFunc_ReplaceLoopBySignature(ufunc, run, types, &numpys);
  }
};

template <int INPUTS, class Formula> bool replace(PyObject *numpy, const char *name, Formula) {
  PyObject *function = PyObject_GetAttrString(numpy, name);
  return function && Loop<float, INPUTS, Formula>::replace(function, NPY_FLOAT) &&
         Loop<double, INPUTS, Formula>::replace(function, NPY_DOUBLE);
}

// x * (y > 0), which is ReLU and its slope. numpy would first turn the booleans into numbers, with
// a branch for each that the processor cannot foresee.
template <class Number>
int multiply_by_mask(PyArrayMethod_Context *, char *const *operands, const npy_intp *sizes,
                     const npy_intp *steps, NpyAuxData *) {
  auto multiply = [=](npy_intp value_step, npy_intp mask_step, npy_intp out_step) {
    const char *values = operands[0], *mask = operands[1];
    char *out = operands[2];
    for (npy_intp at = 0, size = sizes[0]; at < size; at++)
      *reinterpret_cast<Number *>(out + at * out_step) =
          *reinterpret_cast<const Number *>(values + at * value_step) *
          Number(std::min<unsigned char>(mask[at * mask_step], 1));
  };
  // Given the steps as constants, the compiler makes a vector loop of it.
  if (steps[0] == sizeof(Number) && steps[1] == 1 && steps[2] == sizeof(Number))
    multiply(sizeof(Number), 1, sizeof(Number));
  else
    multiply(steps[0], steps[1], steps[2]);
  return 0;
}

template <class Number> bool add_masking(PyObject *numpy, PyArray_DTypeMeta *type) {
  PyArray_DTypeMeta *types[] = {type, &PyArray_BoolDType, type};
  void *work = reinterpret_cast<void *>(multiply_by_mask<Number>);
  PyType_Slot slots[] = {{NPY_METH_strided_loop, work}, {}};
  PyArrayMethod_Spec loop = {"multiply_by_mask", 2, 1, NPY_NO_CASTING, {}, types, slots};
  PyObject *function = PyObject_GetAttrString(numpy, "multiply");
  return function && !PyUFunc_AddLoopFromSpec(function, &loop);
}

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "elementwise", "Faster arithmetic.", -1};

}  // namespace

PyMODINIT_FUNC PyInit_elementwise() {
  import_array();
  import_umath();
  PyObject *numpy = PyImport_ImportModule("numpy");
  if (numpy && replace<2>(numpy, "add", [](auto a, auto b) { return a + b; }) &&
      replace<2>(numpy, "subtract", [](auto a, auto b) { return a - b; }) &&
      replace<2>(numpy, "multiply", [](auto a, auto b) { return a * b; }) &&
      replace<2>(numpy, "divide", [](auto a, auto b) { return a / b; }) &&
      replace<1>(numpy, "square", [](auto a, auto) { return a * a; }) &&
      replace<1>(numpy, "sqrt", [](auto a, auto) { return __builtin_elementwise_sqrt(a); }) &&
      add_masking<float>(numpy, &PyArray_FloatDType) &&
      add_masking<double>(numpy, &PyArray_DoubleDType))
    return PyModule_Create(&definition);
  return PyErr_Format(PyExc_ImportError, "This numpy's arithmetic cannot be replaced.");
}
