// SPDX-License-Identifier: GPL-2.0
/* An accepted socket: sends assemble one request, and a read runs it. */
#include <crypto/if_alg.h>
#include <linux/slab.h>

#include "socket.h"
#include "transform.h"

enum stage {
	STAGE_IDLE,
	STAGE_FILLING,
	STAGE_READY,
};

/* Guarded by the socket's lock, except that poll reads the stage without it. */
struct channel {
	const struct kw_transform *transform;
	struct kw_call operation;
	enum stage stage;
};

static void set_stage(struct sock *sk, enum stage stage)
{
	struct channel *channel = alg_sk(sk)->private;

	WRITE_ONCE(channel->stage, stage);
	sk->sk_state_change(sk);
}

static void end_request(struct sock *sk)
{
	struct channel *channel = alg_sk(sk)->private;

	memzero_explicit(channel->operation.input, KW_ALG_MAX_INPUT);
	memzero_explicit(channel->operation.output, KW_ALG_MAX_OUTPUT);
	channel->operation.input_length = 0;
	set_stage(sk, STAGE_IDLE);
}

/* splice() hands over kernel pages, in a form that differs from kernel to kernel. */
static bool is_spliced(struct msghdr *msg)
{
	return msg_data_left(msg) && !user_backed_iter(&msg->msg_iter);
}

static int read_op(struct channel *channel, struct msghdr *msg)
{
	struct cmsghdr *cmsg = CMSG_FIRSTHDR(msg);
	u32 op;

	if (!cmsg || !CMSG_OK(msg, cmsg) || cmsg->cmsg_level != SOL_ALG ||
	    cmsg->cmsg_type != ALG_SET_OP || cmsg->cmsg_len != CMSG_LEN(sizeof(op)) ||
	    CMSG_NXTHDR(msg, cmsg))
		return -EINVAL;

	memcpy(&op, CMSG_DATA(cmsg), sizeof(op));
	if (op > KW_ALG_OP_AGREE || !(channel->transform->algorithm.scheme->ops & BIT(op)))
		return -EOPNOTSUPP;

	channel->operation.op = op;
	return 0;
}

static int append(struct channel *channel, struct msghdr *msg, size_t size)
{
	struct kw_call *operation = &channel->operation;
	int err;

	if (is_spliced(msg) || (msg->msg_flags & MSG_OOB))
		return -EOPNOTSUPP;

	if (channel->stage == STAGE_IDLE) {
		err = read_op(channel, msg);
		if (err)
			return err;
	} else if (msg->msg_controllen) {
		return -EINVAL;
	}

	if (size > KW_ALG_MAX_INPUT - operation->input_length)
		return -EMSGSIZE;
	err = memcpy_from_msg(operation->input + operation->input_length, msg, size);
	if (err)
		return err;

	operation->input_length += size;
	return 0;
}

static int channel_sendmsg(struct socket *sock, struct msghdr *msg, size_t size)
{
	struct sock *sk = sock->sk;
	struct channel *channel = alg_sk(sk)->private;
	int err = -EBUSY;

	lock_sock(sk);
	if (channel->stage != STAGE_READY) {
		err = append(channel, msg, size);
		if (err)
			end_request(sk);
		else
			set_stage(sk, msg->msg_flags & MSG_MORE ? STAGE_FILLING : STAGE_READY);
	}
	release_sock(sk);
	return err ?: size;
}

/*
 * No signal ends the wait for the card, which the driver bounds, and the caller's reference
 * to the file outlasts a close(). So the buffers are never freed under the card.
 */
static int run(struct channel *channel, struct msghdr *msg, size_t room)
{
	const struct kw_transform *transform = channel->transform;
	int length = transform->algorithm.scheme->run(transform, &channel->operation);

	if (length < 0)
		return length;
	if (WARN_ON_ONCE(length > KW_ALG_MAX_OUTPUT))
		return -EIO;
	if (length > room)
		return -EOVERFLOW;
	return memcpy_to_msg(msg, channel->operation.output, length) ?: length;
}

static int channel_recvmsg(struct socket *sock, struct msghdr *msg, size_t room, int flags)
{
	struct sock *sk = sock->sk;
	struct channel *channel = alg_sk(sk)->private;
	int result = 0; /* libkcapi reads until it gets 0 */

	if (is_spliced(msg) || (flags & (MSG_OOB | MSG_PEEK)))
		return -EOPNOTSUPP;

	lock_sock(sk);
	if (channel->stage == STAGE_FILLING) {
		result = -ENODATA;
	} else if (channel->stage == STAGE_READY) {
		result = run(channel, msg, room);
		end_request(sk);
	}
	release_sock(sk);
	return result;
}

static __poll_t channel_poll(struct file *file, struct socket *sock, poll_table *wait)
{
	struct channel *channel = alg_sk(sock->sk)->private;

	sock_poll_wait(file, sock, wait);
	if (READ_ONCE(channel->stage) == STAGE_READY)
		return EPOLLIN | EPOLLRDNORM;
	return EPOLLOUT | EPOLLWRNORM;
}

static void channel_free(struct channel *channel)
{
	kfree_sensitive(channel->operation.input);
	kfree_sensitive(channel->operation.output);
	kfree(channel);
}

static void channel_destruct(struct sock *sk)
{
	channel_free(alg_sk(sk)->private);
	af_alg_release_parent(sk);
}

int kw_socket_accept(void *private, struct sock *sk)
{
	const struct kw_transform *transform = private;
	struct channel *channel;

	if (!transform->size)
		return -ENOKEY;

	channel = kzalloc(sizeof(*channel), GFP_KERNEL_ACCOUNT);
	if (!channel)
		return -ENOMEM;
	channel->transform = transform;
	channel->operation.input = kzalloc(KW_ALG_MAX_INPUT, GFP_KERNEL_ACCOUNT);
	channel->operation.output = kzalloc(KW_ALG_MAX_OUTPUT, GFP_KERNEL_ACCOUNT);
	if (!channel->operation.input || !channel->operation.output) {
		channel_free(channel);
		return -ENOMEM;
	}

	alg_sk(sk)->private = channel;
	sk->sk_destruct = channel_destruct;
	return 0;
}

/* Not const: af_alg_register_type() writes the owner. */
struct proto_ops kw_socket_ops = {
	.family = PF_ALG,
	.release = af_alg_release,
	.sendmsg = channel_sendmsg,
	.recvmsg = channel_recvmsg,
	.poll = channel_poll,
	.accept = sock_no_accept,
	.bind = sock_no_bind,
	.connect = sock_no_connect,
	.getname = sock_no_getname,
	.ioctl = sock_no_ioctl,
	.listen = sock_no_listen,
	.mmap = sock_no_mmap,
	.shutdown = sock_no_shutdown,
	.socketpair = sock_no_socketpair,
};
