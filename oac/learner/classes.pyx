"""The user's label values, and the class indices that engines work with."""

cimport cython

import numpy as np

from oac.errors import InputError
from oac.io.label_column import as_label

MAX_CLASSES = 10_000


@cython.final
cdef class Classes:
    """Class i is `values[i]`. A binary learner has 0 negative and 1 positive; for the others,
    classes are numbered as they arrive."""

    def __init__(self, bint binary, given=None):
        if isinstance(given, str):
            raise InputError(f"classes must be a list of labels, got the string {given!r}")
        self.binary = binary
        self.given = () if given is None else tuple([as_label(label) for label in given])
        if None in self.given or len(set(self.given)) < len(self.given):
            raise InputError(f"classes must all differ, and none may be missing: {self.given}")
        if binary and given is not None and len(self.given) != 2:
            raise InputError(f"this learner takes two classes, got {len(self.given)}")
        self.values = list(self.given or ((-1, 1) if binary else ()))
        self.index_of = {label: index for index, label in enumerate(self.given)}

    def __len__(self):
        return len(self.values)

    def copy(self):
        other = Classes(self.binary, self.given or None)
        other.restore(self.state())
        return other

    def state(self):
        return {"values": list(self.values), "told": sorted(self.index_of.values())}

    def restore(self, state):
        values = [as_label(label) for label in state["values"]]
        if self.binary and len(values) != 2 or len(values) > MAX_CLASSES:
            raise InputError(f"got {len(values)} classes")
        self.values, self.known_order = values, None
        self.index_of = {self.values.__getitem__(index): index for index in state["told"]}

    def order(self):
        """The class indices as users see them: the given classes, then the others sorted."""
        if self.known_order is None or len(self.known_order) != len(self.values):
            fixed = 2 if self.binary else len(self.given)
            keys = [(isinstance(label, str), label) for label in self.values]
            others = sorted(range(fixed, len(keys)), key=keys.__getitem__)
            self.known_order = [*range(fixed), *others]
        return self.known_order

    def array(self):
        """The values as an array of their own type, or of objects where types are mixed."""
        is_mixed = len({type(label) for label in self.values}) > 1
        return np.array(self.values, object if is_mixed else None)

    cpdef int find(self, object label) except -2:
        """The index of a class that has been told or given, or −1."""
        try:
            return self.index_of.get(label, -1)
        except TypeError:
            return -1

    cpdef int admit(self, object label) except -1:
        """The label's index; a new label joins the classes, if it can."""
        cdef int index = self.find(label)
        if index >= 0:
            return index
        label = as_label(label)
        if label is None:
            raise InputError("the label is missing; to give a query up, skip it")
        if not self.binary:
            index = len(self.values)
            if index == MAX_CLASSES:
                raise InputError(f"a learner takes up to {MAX_CLASSES:,} classes")
            self.values.append(label)
        else:
            index = label == 1
            if self.given or label not in (-1, 0, 1) or index in self.index_of.values():
                raise InputError(
                    f"the label {label!r} is not one of this binary learner's classes, "
                    f"{self.values[0]!r} and {self.values[1]!r}: name another pair with "
                    "classes=, or use ActiveLearner for more than two"
                )
            if isinstance(label, bool) and -1 not in self.index_of:
                self.values = [False, True]
            elif not index:
                self.values = [label, 1]
        self.index_of[label] = index
        return index
