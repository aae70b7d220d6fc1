/* The arguments of objc_setDeveloperMode_np(). */
#ifndef ARCRT_OBJC_DEVELOPER_H
#define ARCRT_OBJC_DEVELOPER_H

#include "runtime.h"

enum objc_developer_mode_np { objc_developer_mode_user, objc_developer_mode_developer };

#endif
