"""Builds a function with llvmlite, and runs it with Downhaul."""

import ctypes as c

from llvmlite import ir  # type: ignore[import]


class Message(c.Structure):
    """The start of DownhaulMessage."""

    _fields_ = [("kind_line_column", c.c_uint32 * 3), ("text", c.c_char_p)]


library = c.CDLL("libdownhaul.so.0")
library.downhaul_jit_new.restype = c.c_void_p
library.downhaul_jit_add.restype = c.c_void_p
library.downhaul_jit_lookup.restype = c.c_void_p
library.downhaul_messages_get.restype = c.POINTER(Message)
jit = c.c_void_p(library.downhaul_jit_new(0, None, None))


def add(module: ir.Module) -> None:
    text, messages = str(module).encode(), c.c_void_p()
    size = c.c_size_t(len(text))
    try:
        if not library.downhaul_jit_add(jit, text, size, None, c.byref(messages)):
            first = library.downhaul_messages_get(messages, c.c_size_t(0))
            raise RuntimeError(first.contents.text.decode())
    finally:
        library.downhaul_messages_free(messages)


double = ir.DoubleType()
module = ir.Module()
function = ir.Function(module, ir.FunctionType(double, [double]), "square")
builder = ir.IRBuilder(function.append_basic_block())
builder.ret(builder.fmul(function.args[0], function.args[0]))
add(module)

address = library.downhaul_jit_lookup(jit, b"square")
print(c.CFUNCTYPE(c.c_double, c.c_double)(address)(1.5))
try:
    add(module)
except RuntimeError as error:
    print(error)
library.downhaul_jit_free(jit)
