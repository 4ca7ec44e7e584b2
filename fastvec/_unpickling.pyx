# cython: language_level=3, boundscheck=False, wraparound=False
"""A pickle as plain data: a class or function becomes a `Name`, and a call of one a `Record`.

Python's own unpickler cannot be made safe by `find_class` alone. It allocates what a length or an
index claims, sets attributes on whatever it was given, and hashes tuples of any depth. Here each
step makes at most one object, from bytes that the file really has, and nothing recurses.
"""

from struct import unpack

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

# As the module `pickle` names them.
cdef enum Step:
    MARK = 0x28
    EMPTY_TUPLE = 0x29
    STOP = 0x2E
    POP = 0x30
    POP_MARK = 0x31
    BINBYTES = 0x42
    SHORT_BINBYTES = 0x43
    BINFLOAT = 0x47
    INT = 0x49
    BININT = 0x4A
    BININT1 = 0x4B
    BININT2 = 0x4D
    NONE = 0x4E
    REDUCE = 0x52
    BINSTRING = 0x54
    SHORT_BINSTRING = 0x55
    BINUNICODE = 0x58
    EMPTY_LIST = 0x5D
    APPEND = 0x61
    BUILD = 0x62
    GLOBAL = 0x63
    APPENDS = 0x65
    BINGET = 0x68
    LONG_BINGET = 0x6A
    OBJ = 0x6F
    BINPUT = 0x71
    LONG_BINPUT = 0x72
    SETITEM = 0x73
    TUPLE = 0x74
    SETITEMS = 0x75
    EMPTY_DICT = 0x7D
    PROTO = 0x80
    NEWOBJ = 0x81
    TUPLE1 = 0x85
    TUPLE2 = 0x86
    TUPLE3 = 0x87
    NEWTRUE = 0x88
    NEWFALSE = 0x89
    LONG1 = 0x8A
    SHORT_BINUNICODE = 0x8C
    BINUNICODE8 = 0x8D
    BINBYTES8 = 0x8E
    EMPTY_SET = 0x8F
    ADDITEMS = 0x90
    FROZENSET = 0x91
    NEWOBJ_EX = 0x92
    STACK_GLOBAL = 0x93
    MEMOIZE = 0x94
    FRAME = 0x95
    BYTEARRAY8 = 0x96
    READONLY_BUFFER = 0x98

cdef enum:
    LONGEST_NAME = 500
    LONGEST_KEY = 64  # in the items of a tuple
    USES = 16  # of each byte; a real file needs up to about four
    SPARE = 1 << 20


class Name(str):
    """A class or function, after its module and a dot."""

    __slots__ = ()


cdef class Allowance:
    """How much more may be made of a pickle's records. A few bytes can name a large value again,
    so a small file could otherwise be built into any amount of memory."""

    cdef int64_t left

    def spend(self, int64_t n_items):
        self.left -= n_items
        if self.left < 0:
            raise ValueError("it repeats its values far more often than a real one")


class Record:
    """What `maker(*arguments)` would have made, with the `state` and `items` it would have got.

    It is a class of Python's, which frees a chain of any length without recursing.
    """

    __slots__ = ("allowance", "arguments", "items", "maker", "state")


cdef object new_object = object.__new__
cdef object record_class = Record


cdef object contents(target, kind):
    """Where the items go that are added to a `kind` of collection, or to an object like one."""
    if type(target) is record_class:
        if target.items is None:
            target.items = kind()
        target = target.items
    if type(target) is not kind:
        raise ValueError(f"items are added to what is no {kind.__name__}")
    return target


cdef class Machine:
    cdef const uint8_t[::1] data
    cdef Py_ssize_t at, end, floor  # the floor is the stack's height at the last mark
    cdef list stack, floors, memo
    cdef dict names
    cdef Allowance allowance

    def __init__(self, data):
        self.data, self.end = data, len(data)
        self.stack, self.floors, self.memo, self.names = [], [], [], {}
        self.allowance = Allowance()
        self.allowance.left = USES * self.end + SPARE

    cdef object record(self, maker, arguments):
        if type(arguments) is not tuple:
            raise ValueError("a call has no arguments")
        made = new_object(record_class)
        made.maker, made.arguments, made.state, made.items = maker, arguments, None, None
        made.allowance = self.allowance
        return made

    cdef object as_key(self, key):
        """Hide what is not safe to hash. Nested tuples could overflow the stack, and it is easy to
        make huge integers, or tuples of numbers, that all have one hash."""
        if type(key) is tuple:
            if len(key) > LONGEST_KEY or not {str, bytes, record_class}.issuperset(map(type, key)):
                return self.record(None, (key,))
        elif type(key) is int and key.bit_length() > 64:
            return self.record(None, (key,))
        return key

    cdef const char *take(self, uint64_t n_bytes) except NULL:
        if n_bytes > <uint64_t>(self.end - self.at):
            raise ValueError("it ends too soon")
        self.at += n_bytes
        return <const char *>&self.data[0] + self.at - n_bytes

    cdef uint64_t number(self, int n_bytes) except? 0xFFFFFFFFFFFFFFFF:
        cdef const uint8_t *digits = <const uint8_t *>self.take(n_bytes)
        cdef uint64_t value = 0
        cdef int place
        for place in range(n_bytes):
            value |= <uint64_t>digits[place] << 8 * place
        return value

    cdef object raw(self, uint64_t length):
        return PyBytes_FromStringAndSize(self.take(length), length)

    cdef object text(self, uint64_t length, char *errors):
        return PyUnicode_DecodeUTF8(<char *>self.take(length), length, errors)

    cdef object line(self):
        cdef const char *start = self.take(0)
        cdef Py_ssize_t length = 0
        while self.take(1)[0] != b"\n":
            length += 1
        return PyUnicode_DecodeUTF8(<char *>start, length, "replace")

    cdef object name(self, module, name):
        if type(module) is not str or type(name) is not str:
            raise ValueError("a name is not text")
        if len(module) + len(name) > LONGEST_NAME:
            raise ValueError("a name is too long")
        found = Name(f"{'builtins' if module == '__builtin__' else module}.{name}")
        return self.names.setdefault(found, found)

    cdef object top(self):
        cdef Py_ssize_t height = len(self.stack)
        if height <= self.floor:
            raise ValueError("a value is missing")
        return self.stack[height - 1]

    cdef object pop(self):
        self.top()
        return self.stack.pop()

    cdef list last(self, Py_ssize_t n_values):
        cdef Py_ssize_t start = len(self.stack) - n_values
        if start < self.floor:
            raise ValueError("a value is missing")
        cdef list values = self.stack[start:]
        del self.stack[start:]
        return values

    cdef list marked(self):
        if not self.floors:
            raise ValueError("a mark is missing")
        cdef list values = self.last(len(self.stack) - self.floor)
        self.floor = self.floors.pop()
        return values

    cdef int remember(self, uint64_t index) except -1:
        """Every writer counts up, from 0 or, in Python 2, from 1."""
        if index == 1 and not self.memo:
            self.memo.append(None)
        if index != <uint64_t>len(self.memo):
            raise ValueError("its values are numbered out of order")
        self.memo.append(self.top())

    cdef object recall(self, uint64_t index):
        if index >= <uint64_t>len(self.memo):
            raise ValueError("it refers to a value that it lacks")
        return self.memo[index]

    cdef int set_items(self, list values) except -1:
        cdef dict target = contents(self.top(), dict)
        cdef Py_ssize_t at
        if len(values) % 2:
            raise ValueError("a key has no value")
        for at in range(0, len(values), 2):
            target[self.as_key(values[at])] = values[at + 1]

    cdef object run(self):
        cdef uint8_t step
        while True:
            step = self.take(1)[0]
            if step == STOP:
                return self.pop()
            if not self.change(step):
                self.stack.append(self.value(step))

    cdef bint change(self, uint8_t step) except -1:
        """Take a step that makes no new value, if it is one."""
        if step == MEMOIZE:
            self.memo.append(self.top())
        elif step == BINPUT or step == LONG_BINPUT:
            self.remember(self.number(1 if step == BINPUT else 4))
        elif step == MARK:
            self.floors.append(self.floor)
            self.floor = len(self.stack)
        elif step == SETITEM or step == SETITEMS:
            self.set_items(self.last(2) if step == SETITEM else self.marked())
        elif step == APPEND or step == APPENDS:
            values = self.last(1) if step == APPEND else self.marked()
            contents(self.top(), list).extend(values)
        elif step == ADDITEMS:
            values = self.marked()
            contents(self.top(), set).update([self.as_key(each) for each in values])
        elif step == BUILD:
            state = self.pop()
            if type(self.top()) is not record_class:
                raise ValueError("attributes are given to what is no object")
            self.top().state = state
        elif step == POP:
            self.pop()
        elif step == POP_MARK:
            self.marked()
        elif step == PROTO or step == FRAME:
            self.take(1 if step == PROTO else 8)
        else:
            return step == READONLY_BUFFER
        return True

    cdef object value(self, uint8_t step):
        if step == BINGET or step == LONG_BINGET:
            return self.recall(self.number(1 if step == BINGET else 4))
        elif step == SHORT_BINUNICODE or step == BINUNICODE or step == BINUNICODE8:
            return self.text(self.length(step, SHORT_BINUNICODE, BINUNICODE), "surrogatepass")
        elif step == SHORT_BINSTRING or step == BINSTRING:  # Python 2's, which may be any bytes
            return self.text(self.length(step, SHORT_BINSTRING, BINSTRING), "surrogateescape")
        elif step == SHORT_BINBYTES or step == BINBYTES or step == BINBYTES8 or step == BYTEARRAY8:
            return self.raw(self.length(step, SHORT_BINBYTES, BINBYTES))
        elif step == BININT1 or step == BININT2:
            return self.number(1 if step == BININT1 else 2)
        elif step == BININT:
            return <int32_t>self.number(4)
        elif step == LONG1:
            return self.long_integer()
        elif step == INT:  # Python 2 writes one of 64 bits so
            return int(self.line()[:20])
        elif step == BINFLOAT:
            return unpack(">d", self.raw(8))[0]
        elif step == NONE:
            return None
        elif step == NEWTRUE or step == NEWFALSE:
            return step == NEWTRUE
        elif step == EMPTY_DICT:
            return {}
        elif step == EMPTY_LIST:
            return []
        elif step == EMPTY_SET:
            return set()
        elif step == EMPTY_TUPLE:
            return ()
        elif step == TUPLE1 or step == TUPLE2 or step == TUPLE3:
            return tuple(self.last(step - TUPLE1 + 1))
        elif step == TUPLE:
            return tuple(self.marked())
        elif step == FROZENSET:
            return self.frozen_set()
        elif step == GLOBAL:
            module = self.line()
            return self.name(module, self.line())
        elif step == STACK_GLOBAL:
            module, name = self.last(2)
            return self.name(module, name)
        elif step == REDUCE or step == NEWOBJ:
            maker, arguments = self.last(2)
            return self.record(maker, arguments)
        elif step == NEWOBJ_EX:
            maker, arguments, named = self.last(3)
            return self.record(maker, (arguments, named))
        elif step == OBJ:
            maker, *arguments = self.marked()
            return self.record(maker, tuple(arguments))
        raise ValueError(f"it has the step {step:#04x}, which gensim's files do not")

    cdef uint64_t length(self, uint8_t step, Step of_one, Step of_four) except? 0xFFFFFFFFFFFFFFFF:
        return self.number(1 if step == of_one else 4 if step == of_four else 8)

    cdef object long_integer(self):
        return int.from_bytes(self.raw(self.number(1)), "little", signed=True)

    cdef object frozen_set(self):
        """As the older protocols write one, since real ones could be nested to any depth."""
        return self.record(self.name("builtins", "frozenset"), (self.marked(),))


def parse_pickle(data):
    """The value in these bytes, and each `Name` in it. Damage raises a `ValueError`."""
    cdef Machine machine = Machine(data)
    try:
        return machine.run(), list(machine.names)
    except (TypeError, ValueError) as error:  # the first is from a key that has no hash
        raise ValueError(f"{error}, at byte {machine.at:,}") from None
