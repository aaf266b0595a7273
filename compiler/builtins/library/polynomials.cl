// The commonest single-precision functions. Inline, they avoid a call that spills every vector
// register. Coefficients are minimax fits, and each function meets its bound fused or not.

#define LOG2_E 1.44269504f
#define SQRT_HALF 0.707106781f

// Evaluates a polynomial whose coefficients rise from the constant term. Taking them in pairs
// halves the chain of dependent operations.
#define POLYNOMIAL(x, ...)                                                                       \
    ({                                                                                           \
        _Pragma("OPENCL FP_CONTRACT ON")                                                         \
        const __typeof__(x) terms[] = {__VA_ARGS__}, squared = (x) * (x);                        \
        const int degree = sizeof terms / sizeof terms[0] - 1;                                   \
        __auto_type sum = degree % 2 ? terms[degree] * (x) + terms[degree - 1] : terms[degree];  \
        _Pragma("unroll") for (int power = degree / 2 * 2 - 2; power >= 0; power -= 2) {         \
            const __auto_type pair = terms[power + 1] * (x) + terms[power];                      \
            sum = sum * squared + pair;                                                          \
        }                                                                                        \
        sum;                                                                                     \
    })

// Unlike clamp, these keep a NaN.
static float at_least(float x, float low) { return choose(x < low, low, x); }
static float at_most(float x, float high) { return choose(x > high, high, x); }

// The integer nearest to a product below 2^22, read from a sum that has no room for a fraction.
static int nearest_to_product(float x, float factor) {
    return bits_of(mad(x, factor, 0x1.8p23f)) - bits_of(0x1.8p23f);
}

// x - n * step. The step's first part is short enough for its product to be exact.
static float less_steps(float x, int n, double step) {
    const float first = from_bits(bits_of(step) & 0xfffff000), second = step - first;
    return mad(n, -second, mad(n, -first, x));
}

// For |r| <= ln(2) / 2.
static float small_expm1(float r) {
    const float tail =
        POLYNOMIAL(r, 0.49999997f, 0.166665465f, 0.0416674353f, 0.00836626533f, 0.00138706749f);
    return mad(r * r, tail, r);
}

// The base is given by its logarithms.
static float exponential(float x, double log2_base, double ln_base) {
    const float lowest = -151 / log2_base, bounded = at_most(at_least(x, lowest), 129 / log2_base);
    const int n = nearest_to_product(bounded, log2_base);
    const float rest = log2_base == 1 ? bounded - n : less_steps(bounded, n, 1 / log2_base);
    // Some processors take a hundred cycles over a product that underflows, unless it is of zero.
    const float unscaled = choose(x < lowest, 0, small_expm1(rest * (float)ln_base) + 1);
    return unscaled * two_to(n >> 1) * two_to(n - (n >> 1));
}

float exp(float x) { return exponential(x, 1.4426950408889634, 1); }
float exp2(float x) { return exponential(x, 1, 0.6931471805599453); }
float exp10(float x) { return exponential(x, 3.3219280948873623, 2.302585092994046); }

float expm1(float x) {
    const float bounded = at_most(at_least(x, -20), 89);
    const int n = nearest_to_product(bounded, LOG2_E);
    const float small = small_expm1(less_steps(bounded, n, 0.6931471805599453));
    const float half_scale = two_to(n - 1);
    return choose(fabs(x) < 0x1p-25f, x, 2 * mad(half_scale, small, half_scale - 0.5f));
}

float tanh(float x) {
    const float grown = expm1(2 * at_most(fabs(x), 10));
    return copysign(grown / (grown + 2), x);
}

float erf(float x) {
    const float near_zero = x * POLYNOMIAL(x * x, 1.12837911f, -0.376122326f, 0.112793095f,
                                           -0.0266837627f, 0.00488274219f, -0.000548003882f);
    const float past_one = at_most(fabs(x), 4) - 1;
    const float log2_erfc = POLYNOMIAL(past_one, -2.66841674f, -3.80721498f, -1.2165029f,
                                       -0.0592265725f, 0.0130583653f, -0.00167140074f);
    return choose(fabs(x) < 1, near_zero, copysign(1 - exp2(log2_erfc), x));
}

// A positive, finite number as (1 + excess) * 2^exponent, with 1 + excess within sqrt(2) of 1.
typedef struct {
    float excess, exponent;
} Factors;

static Factors factors_of(float x) {
    const bool is_tiny = x < 0x1p-126f;
    const uint bits = bits_of(x * choose(is_tiny, 0x1p23f, 1));
    const int exponent = (int)(bits - bits_of(SQRT_HALF)) >> 23;
    return (Factors){from_bits(bits - (exponent << 23)) - 1, exponent - choose_int(is_tiny, 23, 0)};
}

// The natural logarithm of the first factor.
static float log_of_fraction(float x) {
    const float f = factors_of(x).excess;
    const float tail =
        POLYNOMIAL(f, -0.499999881f, 0.333333254f, -0.250016004f, 0.20002f, -0.166087627f,
                   0.14181219f, -0.132446885f, 0.129084989f, -0.0762286186f);
    return mad(f * f, tail, f);
}

static float with_special_logs(float x, float ordinary) {
    return choose(x > 0, choose(x == INFINITY, x, ordinary), choose(x == 0, -INFINITY, NAN));
}

float log(float x) {
    return with_special_logs(x, mad(factors_of(x).exponent, LN_2, log_of_fraction(x)));
}

float log2(float x) {
    return with_special_logs(x, mad(log_of_fraction(x), LOG2_E, factors_of(x).exponent));
}

// With log10(2) in two parts, powers of ten come out whole.
float log10(float x) {
    const float exponent = factors_of(x).exponent;
    const float small_part = mad(log_of_fraction(x), 0.434294482f, exponent * 4.60503898e-6f);
    return with_special_logs(x, mad(exponent, 0x1.344p-2f, small_part));
}

// For x >= 0. In double precision, since y magnifies the logarithm's error.
static float positive_power(float x, double y) {
    const Factors factors = factors_of(x);
    const double f = factors.excess;
    const double exponent = choose(has_exponent(x), factors.exponent, choose(x == 0, -INFINITY, x));
    const double log2_x =
        exponent + f * POLYNOMIAL(f, 1.4426950409152377, -0.72134752546888881, 0.48089833280787658,
                                  -0.36067276440366364, 0.2885396504549792, -0.24050514876955253,
                                  0.20612563423791863, -0.17905164304889862, 0.15863777211374441,
                                  -0.1566407570069373, 0.15646614740116382, -0.088757961577023162);
    const double log2_result = y * log2_x;
    const float rough = log2_result;
    const int n = nearest_to_product(rough, 1);
    const double unscaled = POLYNOMIAL(log2_result - n, 1, 0.69314720628834225, 0.24022651332450368,
                                       0.055503277426008968, 0.0096180054095991556,
                                       0.0013400283110207509, 0.00015475898204027252);
    const float result = (float)unscaled * two_to(n >> 1) * two_to(n - (n >> 1));
    return choose(rough < -151, 0, choose(rough > 129, INFINITY, result));
}

// sin(x - n * pi / 2), where that is near zero. Accuracy fades as x grows past a hundred thousand.
static float sine_past_quarter_turns(float x, int n) {
    const float r = mad(n, -0x1.4442d2p-24f, mad(n, -0x1.fb4p-12f, mad(n, -0x1.92p0f, x)));
    const float bounded = at_most(at_least(r, -1.6f), 1.6f), square = bounded * bounded;
    const float tail =
        POLYNOMIAL(square, -0.166666597f, 0.00833306462f, -0.000198091409f, 2.6041314e-06f);
    return mad(bounded * square, tail, bounded);
}

static float negated_if_odd(float x, int n) { return from_bits(bits_of(x) ^ (uint)n << 31); }

float native_sin(float x) {
    const int half_turns = nearest_to_product(x, 1 / PI);
    return negated_if_odd(sine_past_quarter_turns(x, 2 * half_turns), half_turns);
}

float native_cos(float x) {
    const int half_turns = nearest_to_product(x + PI / 2, 1 / PI);
    return negated_if_odd(sine_past_quarter_turns(x, 2 * half_turns - 1), half_turns);
}

float native_tan(float x) { return native_sin(x) / native_cos(x); }
float native_powr(float x, float y) { return choose(y == 0, 1, exp2(y * log2(x))); }
