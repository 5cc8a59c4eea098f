# From bytes to commands. Whatever is rare or oddly spelled is handed to Python, a piece at a time.
#
# The bytes are those of a `bytes` object, so a NUL follows them. No sequence that is read here goes on past a
# NUL, which saves most checks for the end.

cdef enum:
    ESC = 0x1B
    MAX_PARAMETERS = 32
    MAX_VALUE = 10_000_000  # past this, Python reads the number
    UNFINISHED = 0  # in place of the end of a piece


cdef Index parse(Machine m, bytes source) except -1:
    cdef const uint8_t* data = source
    cdef Index size = len(source), at = 0, end
    cdef bint done
    while at < size:
        if data[at] >= 0x20:
            end = at if m.inserting else print_text(m, data, at, size)
            if end > at:
                at = end
                continue
            end, done = end_of_text(data, at, size), False
        elif data[at] != ESC:
            end, done = at + 1, run_control(m, data[at])
        elif data[at + 1] == c"[":
            end = parse_csi(m, data, at + 2, &done)
        elif data[at + 1] == c"]":
            end = parse_osc(m, data, at + 2, &done)
        else:
            end = parse_escape(m, data, at + 1, &done)
        if done:
            m.joinable = False
        else:
            end = end or next_escape(data, at + 1, size)
            if end == UNFINISHED:
                break
            m.hand_over(source[at:end])
        at = end
    return at


cdef inline Index next_escape(const uint8_t* data, Index at, Index size) noexcept:
    """An ESC ends whatever came before it, so Python can run any bytes that lead up to one."""
    cdef const uint8_t* found = <const uint8_t*>memchr(data + at, ESC, size - at)
    return found - data if found else UNFINISHED


cdef Index end_of_text(const uint8_t* data, Index at, Index size) noexcept:
    """Of text that a C0 control ends. A C1 control (0xC2, then less than 0xA0) may open a sequence."""
    while data[at] >= 0x20:
        if data[at] == 0xC2 and data[at + 1] < 0xA0:
            return UNFINISHED
        at += 1
    return at if at < size else UNFINISHED


cdef inline Index parse_csi(Machine m, const uint8_t* data, Index at, bint* done) except -1:
    cdef int values[MAX_PARAMETERS + 4]
    cdef int count = 0, value
    cdef Index start = at
    cdef bint private = data[at] == c"?"
    at += private
    while True:
        value = 0
        while c"0" <= data[at] <= c"9" and value < MAX_VALUE:
            value = value * 10 + (data[at] - c"0")
            at += 1
        values[count] = value
        count += 1
        if data[at] != c";" or count == MAX_PARAMETERS:
            break
        at += 1
    memset(values + count, 0, 4 * sizeof(int))

    cdef uint8_t final = data[at]
    if final == c"m" and not private:
        m.pen = apply_sgr(m.pen, values, count)
        done[0] = True
    elif not c"@" <= final <= c"~":
        done[0] = False
        while c" " <= data[at] <= c"?":
            at += 1
        if not c"@" <= data[at] <= c"~":
            return UNFINISHED
        if data[start] in b"<=>" and data[at] in b"mu":
            done[0] = set_up_keyboard(m, data[start - 2 : at + 1].decode("ascii"))
    elif private:
        done[0] = count == 1 and final in b"hl" and change_private_mode(m, values[0], final == c"h")
    else:
        done[0] = run_csi(m, final, values[0], values[1])
    return at + 1


cdef Index parse_osc(Machine m, const uint8_t* data, Index start, bint* done) except -1:
    cdef Index at = start
    cdef int number = 0
    done[0] = False
    while c"0" <= data[at] <= c"9" and number < MAX_VALUE:
        number = number * 10 + (data[at] - c"0")
        at += 1
    cdef bint is_note = at > start and data[at] == c";" and number in (0, 1, 2, 7, 8, 9, 7501)
    cdef Index text = at + 1
    while data[at] >= 0x20 and not (data[at] == 0xC2 and data[at + 1] < 0xA0):
        at += 1
    if data[at] != c"\a" and data[at] != ESC:
        return UNFINISHED
    if is_note:
        done[0] = take_note(m, number, data[text:at].decode("utf-8", "ignore"))
    return at + (data[at] == c"\a")


cdef Index parse_escape(Machine m, const uint8_t* data, Index at, bint* done) except -1:
    cdef uint8_t byte = data[at]
    done[0] = False
    if c" " <= byte <= c"/" and c"0" <= data[at + 1] <= c"~":
        done[0] = designate(m, byte, data[at + 1])
        return at + 2
    if c"0" <= byte <= c"~" and byte not in b"PX^_":
        done[0] = run_escape(m, byte)
        return at + 1
    return UNFINISHED
