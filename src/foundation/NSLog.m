#include "strings/Strings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void append_prefix(Buffer *line) {
    struct timespec now;
    struct tm fields;
    char time_text[64];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(time_text, sizeof time_text, "%F %T", localtime_r(&now.tv_sec, &fields));
    NSString *prefix =
        [NSString stringWithFormat:@"%s.%03ld %s[%d:%d] ", time_text, now.tv_nsec / 1000000,
                                   program_invocation_short_name, getpid(), gettid()];
    LOCAL_BUFFER(scratch);
    buffer_append(line, [prefix _textUsing:&scratch]);
}

void NSLogv(NSString *format, va_list arguments) {
    if (!format) return;
    int saved_errno = errno;
    @autoreleasepool {
        LOCAL_BUFFER(line);
        append_prefix(&line);
        buffer_append_format(&line, format, arguments);
        if (text_at(buffer_text(&line), line.length - 1) != '\n') {
            buffer_append(&line, ascii_text("\n", 1));
        }
        size_t size;
        char *bytes = text_to_utf8(buffer_text(&line), REPLACE_INVALID, &size);
        // One call, so that the lines of several threads do not mix.
        fwrite(bytes, 1, size, stderr);
        free(bytes);
    }
    errno = saved_errno;
}

void NSLog(NSString *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    NSLogv(format, arguments);
    va_end(arguments);
}
