// Makes the 64-bit integers `long long` under glibc, as they are on macOS, while `ptrdiff_t` and `size_t` stay `long`.
#define _BITS_STDINT_INTN_H 1
#define _BITS_STDINT_UINTN_H 1
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
