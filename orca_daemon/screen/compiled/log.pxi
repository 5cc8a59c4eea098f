# A `Log` with its numbers in C.
#
# The oldest item has long left the processor's cache, and waiting for its length would be a sixth of the work
# on a log. So a dropped item is asked for first, and is measured and freed only when the next one is dropped.

cdef extern from *:
    """
    #ifdef __GNUC__
    #define prefetch(address, offset) __builtin_prefetch((const void *)((uintptr_t)(address) + (offset)), 1)
    #else
    #define prefetch(address, offset)
    #endif
    """
    void prefetch(void* address, int offset)


@cython.final
cdef class OpenLog:
    cdef object log, items, push, pop_oldest
    cdef object leaving  # dropped, but not yet added to `room`
    cdef list spill
    cdef int64_t limit, dropped, room, size

    cdef int load(self, log) except -1:
        if log is not self.log:
            self.log, self.items = log, log.items
            self.push, self.pop_oldest = self.items.append, self.items.popleft
        self.limit, self.dropped, self.room, self.size = log.limit, log.dropped, log.room, len(self.items)
        self.spill = log.spill
        return 0

    cdef inline int64_t oldest(self) noexcept:
        return self.dropped - (0 if self.spill is None else PyList_GET_SIZE(self.spill))

    cdef int store(self) except -1:
        self.release()
        self.log.dropped, self.log.room = self.dropped, self.room
        return 0

    cdef inline int release(self) except -1:
        if self.leaving is not None:
            self.room += len(self.leaving)
            self.leaving = None
        return 0

    cdef int append(self, item, Index length) except -1:
        cdef int line
        self.push(item)
        self.size += 1
        self.room -= length
        self.release()
        while self.size > self.limit or self.room < 0:
            self.release()
            self.leaving = self.pop_oldest()
            if self.spill is not None:
                self.spill.append(self.leaving)
            for line in range(3):
                prefetch(<void*>self.leaving, 64 * line)
            self.size -= 1
            self.dropped += 1
            if self.room < 0:
                self.release()
        return 0

    cdef list pop_last(self, Index count):
        pop = self.items.pop
        cdef list popped = [pop() for _ in range(count)]
        for item in popped:
            self.room += len(item)
        self.size -= count
        popped.reverse()
        return popped

    cdef int replace(self, Index index, str old, str new) except -1:
        self.release()
        if len(new) - len(old) <= self.room:
            self.room -= len(new) - len(old)
            self.items[index] = new
        return 0
