rdmainfo-pingpong(1)

# NAME

rdmainfo-pingpong - send RDMA messages back and forth, and time them

# SYNOPSIS

*rdmainfo pingpong* [_OPTION_]...

*rdmainfo pingpong* [_OPTION_]... _HOST_

*rdmainfo pingpong* *--loopback* [_OPTION_]...

# DESCRIPTION

Without _HOST_ this is the server, and with it the client. The two meet over
TCP, and then the client sends RDMA messages that the server answers. Both print
the round trip's mean, minimum, percentiles and maximum, and the throughput of
both directions together.

The server needs no options: it takes the transport, the sizes, the counts, the
MTU, the partition, the service level, the traffic class and the hop limit from
the client. The options under *THIS SIDE* affect only the side that has them.

The peer may also be one of rdma-core's *ibv_rc_pingpong*(1) family, in either
role. Their protocol agrees on nothing, so give both sides the same transport,
size, count and MTU; the defaults are then theirs. It cannot carry a sweep,
*--duration* or *--depth*.

With no *-d* or *-g* an active port is picked and, on RoCE, a GID: a routable
one before a link-local one, v2 before v1, and IPv4 before IPv6. Among equals
the faster port wins. A server prefers the port and GID that match the client's
link layer, address family, GID type and subnet. The TCP address plays no part.

# OPTIONS

A _TIME_ is in seconds, or ends in ms, s, m or h. _BYTES_ may end in K, M or G,
which are powers of 1024.

## THE TEST

*--transport* _NAME_
	*rc* (the default), *uc*, *ud*, *srq* (several RC queue pairs on one shared
	receive queue) or *xsrq* (XRC). A server that has this option refuses
	clients of another transport.

*-s*, *--size* _BYTES_[:_BYTES_]
	The size of a message, up to 1G: 4K by default, and 1K on ud, where it must
	fit the MTU. With two sizes, one run for each doubling from the first to the
	second.

*-n*, *--iters* _N_
	Round trips for each size, over all queue pairs: 1000 by default. With a
	stock xsrq peer it counts for each client, and the default is 5.

*--duration* _TIME_
	Run each size for this long, or until *--iters* if that is given too. A
	terminal shows the progress.

*--warmup* _N_
	Round trips before the timing starts. By default 100, or *--iters* if that
	is less; they end after a tenth of *--duration*. With a stock peer they are
	part of *--iters*, and by default at most a tenth of it.

*--depth* _N_
	Keep _N_ messages in flight on each queue pair, to show bandwidth. Round
	trips then include the time in the queue. At most 8192 in all.

*-q*, *--num-qp* _N_
	The queue pairs of srq, which this implies: 1 to 255, and 16 by default.

*-c*, *--check*, *--chk*
	Verify every byte of every message, and fail on the first that is wrong.
	The server's verifying adds to the round trip, and each message in flight
	takes three buffers.

*--timeout* _TIME_
	Give up after this long with no progress: 10 s by default. Only a server's
	wait for its first client has no limit. Opening a device has its own, of
	10 s.

*--histogram*
	Draw the distribution of the round trips. In JSON, each result gains
	*histogram*: a list of *low_ns*, *high_ns* and *count*.

*-J*, *--json*
	Print one object with *results* and *error*. The latter is null, or has
	*code*, *message* and *fix*. With *--keep-open*, one line for each client.

## THE PATH

*-d*, *--ib-dev* _DEVICE_[:_PORT_]
	The device, by name, glob, PCI address or network interface.

*-i*, *--ib-port* _N_
	The port of the device.

*-g*, *--gid-idx* _N_
	The index of the local GID. On InfiniBand, packets have a global header only
	if this, *--tclass* or *--hop-limit* is given, or the port or the peer needs
	one.

*-m*, *--mtu* _BYTES_
	The path MTU: 256, 512, 1024, 2048 or 4096. By default the lesser of the two
	ports' active MTUs, and at most 1024 with a stock peer.

*-l*, *--sl* _N_
	The service level, 0 to 15.

*--tclass* _N_
	The traffic class, 0 to 255. On RoCE v2 it is the DSCP times 4, plus the ECN
	bits.

*--pkey-index* _N_
	The index of the partition key. By default that of the first full member's
	key, or 0 if there is none or the peer is a stock program. The server finds
	the same partition in its own table.

*--hop-limit* _N_
	The hop limit in the global header: 64 by default. On RoCE v2 the kernel
	replaces it with the route's, which *ip-route*(8) sets.

## ROLES

*-p*, *--port* _N_
	The TCP port: 18515 by default. With 0 the server takes a free one, and says
	which.

*--bind* _ADDRESS_
	Listen on this address only, instead of all IPv4 and IPv6 addresses.

*--keep-open*
	Serve one client after another, whether their tests pass or fail, until a
	signal.

*--clients* _N_
	Serve _N_ xsrq clients at once, in the stock protocol. Each must come within
	*--timeout* of the one before.

*--max-memory* _BYTES_
	Refuse a client whose test needs more registered memory than this on the
	server: 256M by default.

*--stock*
	Speak the stock protocol to every peer, and send nothing that a stock
	program would not.

*--loopback*
	Test each active port of this node, or those of *-d*, against itself. One
	process drives both ends. The packets stay inside the adapter. Without *-d*,
	a port that cannot be opened, has no GID or is not a channel adapter is
	skipped with a note; the run fails if that leaves none.

*--far-dev* _DEVICE_[:_PORT_]
	Test against this other port of the node, through the cables. Implies *--loopback*.

## THIS SIDE

What the device lacks is refused by name.

*-e*, *--events*
	Sleep on completion events instead of polling.

*-r*, *--rx-depth* _N_
	The receives to keep posted: 500 by default, and never fewer than the
	messages in flight.

*-o*, *--odp*
	Register the buffer for on-demand paging.

*-O*, *--iodp*
	Register the whole address space for on-demand paging.

*-P*, *--prefetch*
	Prefetch the buffer's pages. Needs *--odp* or *--iodp*.

*-t*, *--ts*
	Report the device's clock cycles between the completions of receives.

*-j*, *--dm*
	Keep the messages in the device's memory. This sets *MLX5_SCATTER_TO_CQE* to
	0, without which mlx5 cannot receive a small message there.

*-N*, *--new-send*, *--new_send*
	Post with the *ibv_wr_post*(3) calls.

*-U*, *--allow-cc-unprotected*
	In a confidential guest, use memory that is shared with the host. Needs a
	build against rdma-core 64 or later.

*-H*, *--list-columns*
	List the keys of a result.

*-h*, *--help*
	Print the options.

*-V*, *--version*
	Print the release.

# RESULTS

Percentiles are within 0.4% of the exact value. The mean, the minimum and the
maximum are exact.

@columns@

# FAILURES

A failure prints what was measured until then, its cause, and a hint. These are
the codes in JSON and in the library:

*device*
	There is no such device or port, it cannot be opened, or it failed.

*port_down*
	The port is not active, or went down.

*gid*
	The GID index is empty, the GID was removed, or the two GIDs are of different
	kinds.

*pkey*
	The P_Key index is empty, or the two ports share no partition.

*mtu*
	A size or an MTU is above a port's, or the path drops only full packets.

*unsupported*
	The device, the build or the stock protocol lacks what was asked for, or the
	device is iWARP.

*memlock*
	The locked-memory limit is too low.

*listen*, *connect*
	The TCP port cannot be listened on, or reached.

*silent*
	The peer said nothing over TCP within the timeout.

*protocol*
	The peer sent something that it must not.

*limit*
	The test needs more than the server's *--max-memory*.

*mismatch*
	The two sides differ in transport, size, queue pairs or link layer.

*peer_gone*
	The peer closed the connection or, if it is a stock program, stopped
	answering.

*dropped*
	TCP works, but RDMA traffic does not pass.

*lost*
	A UC or UD packet was lost.

*corrupt*
	*--check* found a wrong byte.

*interrupted*
	Either side got SIGINT or SIGTERM.

*usage*, *system*
	Options contradict each other; memory or descriptors ran out.

# SECURITY

The server does not authenticate clients: whoever reaches its TCP port can run a
test, and make it send RDMA packets to an address of their choice. Use *--bind*
or a firewall. It grants no remote access to its memory, checks every field, and
keeps listening after a probe, junk, silence or a request above *--max-memory*.

# EXIT STATUS

0 if every run passed, 1 for a failure, and 2 for bad usage. After SIGINT or
SIGTERM it prints what was measured, and then ends by that signal.

# NOTES

XRC, on-demand paging, device memory, timestamps and InfiniBand addressing have
run only on a test double, not on hardware. *--allow-cc-unprotected* has not run
in a confidential guest.

As the stock program does, an xsrq client creates _/tmp/xrc_domain_, through
which the clients on one node share an XRC domain.

# EXAMPLES

Test this node's ports:

```
rdmainfo pingpong --loopback
```

Measure the bandwidth in the traffic class that jobs use:

```
node1$ rdmainfo pingpong
node2$ rdmainfo pingpong --tclass 106 --size 4K:1M --depth 16 node1
```

# SEE ALSO

*rdmainfo*(1), *rdmainfo-gids*(1), *rdmainfo-check*(1), *rdmainfo-compat*(7)
