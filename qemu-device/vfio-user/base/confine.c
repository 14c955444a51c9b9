/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two processes give up. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "confine.h"

/* Neither list can make or connect a socket, so there is no network. */
static const char common_calls[] =
    "brk clock_gettime close exit exit_group fstat futex getpid "
    "getrandom gettid gettimeofday lseek madvise mmap mprotect mremap "
    "munlock munmap newfstatat read recvmsg rename renameat renameat2 "
    "restart_syscall rseq rt_sigaction rt_sigprocmask rt_sigreturn "
    "sched_yield sendmsg set_robust_list shutdown tgkill time unlink "
    "unlinkat write writev ";

/* The link's own calls, then those that start the engines' process. */
static const char link_calls[] =
    "accept fcntl pidfd_open pidfd_send_signal poll ppoll recvfrom "
    "setitimer waitid wait4 "
    "access arch_prctl capget capset clone close_range dup2 dup3 execve "
    "faccessat getegid geteuid getgid getuid mlock mlockall openat prctl "
    "pread64 prlimit64 readlink readlinkat seccomp set_tid_address ";

void confine_privileges(void)
{
    cap_t none = cap_init();

    /* With no_new_privs, root does not get its capabilities back from exec. */
    if (prctl(PR_SET_DUMPABLE, 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }) || !none ||
        cap_set_proc(none)) {
        err(EXIT_FAILURE, "cannot give up privileges");
    }
    cap_free(none);
}

void confine_memory(size_t bytes)
{
    struct rlimit lockable;

    if (setrlimit(RLIMIT_DATA, &(struct rlimit){ bytes, bytes }) ||
        getrlimit(RLIMIT_MEMLOCK, &lockable)) {
        err(EXIT_FAILURE, "cannot set memory-limit");
    }
    /* Any limit would also count the guest's memory, while it is mapped. */
    if (lockable.rlim_cur == RLIM_INFINITY &&
        mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) {
        err(EXIT_FAILURE, "cannot lock the engines' memory");
    }
}

static void must(int result)
{
    if (result) {
        errno = -result;
        err(EXIT_FAILURE, "cannot set up seccomp");
    }
}

static void allow_all(scmp_filter_ctx filter, const char *names)
{
    char name[32];
    int length;

    for (; sscanf(names, "%31s %n", name, &length) == 1; names += length) {
        must(seccomp_rule_add(filter, SCMP_ACT_ALLOW,
                              seccomp_syscall_resolve_name(name), 0));
    }
}

/* ENOSYS, so that a newer C library turns to the older calls. */
static scmp_filter_ctx start_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));

    must(filter ? seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) : -ENOMEM);
    allow_all(filter, common_calls);
    return filter;
}

static void load(scmp_filter_ctx filter)
{
    must(seccomp_load(filter));
    seccomp_release(filter);
}

void confine_link_calls(void)
{
    scmp_filter_ctx filter = start_filter();

    allow_all(filter, link_calls);
    must(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socketpair), 1,
                          SCMP_A0(SCMP_CMP_EQ, AF_UNIX)));
    load(filter);
}

/* They may start a thread but no process, and open only a file that is new. */
void confine_engine_calls(void)
{
    scmp_filter_ctx filter = start_filter();

    must(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(clone), 1,
                          SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD,
                                  CLONE_THREAD)));
    must(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(openat), 1,
                          SCMP_A2(SCMP_CMP_MASKED_EQ, O_CREAT | O_EXCL,
                                  O_CREAT | O_EXCL)));
    load(filter);
}
