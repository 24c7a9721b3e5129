The five pingpongs speak only the stock protocol, and differ in these ways:

- They end, with status 1, after 10 seconds with no progress (xsrq: 120), and
  when their port goes down. Only a server's wait for its first client has no
  limit.
- A failure prints the stock line, where scripts are likely to know it, and then
  lines that start with *cause:* and *hint:*. The status is always 1.
- On RoCE they pick a GID if there is no *-g*, where the stock programs fail. A
  port that is not active and an empty GID index are refused at once.
- A server listens on IPv6 too, and keeps listening after a probe or junk.
- *-c* verifies every byte of every message, on either side, and fails the run.
  It does not need *-c* on the peer.
- A message of another size than *-s* fails the run, also if it is shorter.
- Values out of range are refused: a service level above 15, no iterations, a
  size above 1 GiB, an MTU above the port's active MTU. Without *-m*, a port
  whose MTU is below 1024 uses its own.
- A receive depth below the number of queue pairs is raised to it.
- The hop limit is 64, so that packets pass InfiniBand routers.
- Small messages are sent inline, and few sends are signalled, so times can be
  lower.
- An xsrq server sends to each client on that client's own queue pair, so the
  clients need not share a node. A client prints its local
  address before it connects.
- A GID of more than 32 characters is printed whole.
- *-U* needs a build against rdma-core 64 or later.
- The help text is worded differently.
