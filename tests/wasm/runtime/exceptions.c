// What programs need to throw, catch and longjmp. Debian's libc++abi is built without exceptions.
// It knows fundamental types and single inheritance at offset zero.
#include <stdio.h>
#include <stdlib.h>

__asm__(".globl __cpp_exception\n.tagtype __cpp_exception i32\n__cpp_exception:\n"
        ".globl __c_longjmp\n.tagtype __c_longjmp i32\n__c_longjmp:\n");

typedef struct Type { const void *table; const char *name; const struct Type *base; } Type;
const void *_ZTVN10__cxxabiv117__class_type_infoE[3], *_ZTVN10__cxxabiv120__si_class_type_infoE[3];
const Type _ZTIc, _ZTIi, _ZTIj;

typedef struct __attribute__((aligned(16))) Exception {
    const Type *type;
    void *(*destroy)(void *);
    struct Exception *outer;
    int handlers, is_rethrown;
} Exception;
static Exception *caught;

void *__cxa_allocate_exception(size_t size) { return (Exception *)calloc(1, sizeof(Exception) + size) + 1; }
void __cxa_free_exception(void *object) { free((Exception *)object - 1); }
void *__cxa_get_exception_ptr(Exception *exception) { return exception + 1; }

void __cxa_throw(void *object, const Type *type, void *(*destroy)(void *)) {
    Exception *exception = (Exception *)object - 1;
    exception->type = type, exception->destroy = destroy;
    __builtin_wasm_throw(0, exception);
}

void __cxa_rethrow(void) {
    caught->is_rethrown = 1;
    __builtin_wasm_throw(0, caught);
}

void *__cxa_begin_catch(Exception *exception) {
    if (exception != caught) exception->outer = caught, caught = exception;
    exception->handlers++, exception->is_rethrown = 0;
    return exception + 1;
}

void __cxa_end_catch(void) {
    Exception *exception = caught;
    if (--exception->handlers) return;
    caught = exception->outer;
    if (exception->is_rethrown) return;
    if (exception->destroy) exception->destroy(exception + 1);
    free(exception);
}

void _ZSt9terminatev(void) { puts("terminate"), exit(3); }

struct { unsigned pad; const unsigned char *table; int selector; } __wasm_lpad_context;

static int number(const unsigned char **at, int is_signed) {
    unsigned value = 0, shift = 0;
    do value |= (**at & 127u) << shift, shift += 7; while (*(*at)++ & 128);
    return is_signed && shift < 32 && value >> (shift - 1) ? value | -1u << shift : value;
}

static int is_a(const Type *type, const Type *wanted) {
    const void *derived = &_ZTVN10__cxxabiv120__si_class_type_infoE[2];
    return !wanted || type == wanted || (type->table == derived && is_a(type->base, wanted));
}

int _Unwind_CallPersonality(Exception *exception) {
    const unsigned char *at = __wasm_lpad_context.table + 2;
    int distance = number(&at, 0);
    const Type *const *types = (const void *)(at++ + distance);
    int size = number(&at, 0), action = 0;
    const unsigned char *actions = at + size;
    for (unsigned pad = 0; pad <= __wasm_lpad_context.pad; pad++) number(&at, 0), action = number(&at, 0);
    __wasm_lpad_context.selector = 0;
    for (at = action ? actions + action - 1 : 0; at;) {
        int id = number(&at, 1);
        if (id > 0 && is_a(exception->type, types[-id])) return __wasm_lpad_context.selector = id;
        const unsigned char *link = at;
        int step = number(&at, 1);
        at = step ? link + step : 0;
    }
    return 0;
}

typedef struct Buffer { void *activation; int number; struct { struct Buffer *buffer; int value; } thrown; } Buffer;

void __wasm_setjmp(Buffer *buffer, int number, void *activation) {
    buffer->activation = activation, buffer->number = number;
}

int __wasm_setjmp_test(Buffer *buffer, void *activation) {
    return buffer->activation == activation ? buffer->number : 0;
}

void __wasm_longjmp(Buffer *buffer, int value) {
    buffer->thrown.buffer = buffer, buffer->thrown.value = value ? value : 1;
    __builtin_wasm_throw(1, &buffer->thrown);
}
