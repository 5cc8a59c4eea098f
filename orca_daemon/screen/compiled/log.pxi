# A `Log` with its numbers in C.

@cython.final
cdef class OpenLog:
    cdef object log, items, push, pop_oldest
    cdef int64_t limit, dropped, room

    cdef int load(self, log) except -1:
        if log is not self.log:
            self.log, self.items = log, log.items
            self.push, self.pop_oldest = self.items.append, self.items.popleft
        self.limit, self.dropped, self.room = log.limit, log.dropped, log.room
        return 0

    cdef int store(self) except -1:
        self.log.dropped, self.log.room = self.dropped, self.room
        return 0

    cdef inline int64_t count(self) except -1:
        return self.dropped + len(self.items)

    cdef int append(self, item) except -1:
        self.push(item)
        self.room -= len(item)
        while len(self.items) > self.limit or self.room < 0:
            self.room += len(self.pop_oldest())
            self.dropped += 1
        return 0

    cdef int replace(self, Index index, item) except -1:
        cdef Index growth = len(item) - len(self.items[index])
        if growth <= self.room:
            self.room -= growth
            self.items[index] = item
        return 0
