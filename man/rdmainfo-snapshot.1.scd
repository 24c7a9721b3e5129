rdmainfo-snapshot(1)

# NAME

rdmainfo-snapshot - record an RDMA node as one line of JSON

# SYNOPSIS

*rdmainfo snapshot* [_OPTION_]...

# DESCRIPTION

Records every device, port, GID, P_Key, counter and component, the processes that hold a device, and
all else that *check*, *predict* and *topology* go by, with the host name, the time and the boot id.
Those commands and the listings give the same answer with *--from* as they did on the node.

The arrays and their keys are those of the listing commands. Of the environment, only the variables
that the communication stacks and the loader read are kept. A snapshot does hold addresses, paths,
and the names of processes and their users.

A snapshot still opens after *jq*(1), an editor or Windows. One that is cut short, from a later
format, over 64 MiB or nested over 32 levels deep is refused.

# OPTIONS

*--output-file* _FILE_
	Write to _FILE_, which appears whole or not at all. A new file is readable by all; one that
	is replaced keeps its mode.

*--fabric*
	Also record the other end of each InfiniBand cable, which sends management packets. See
	*rdmainfo-ports*(1).

*--wrap*
	Break the JSON into lines of some 32 KiB. Use it under *pdsh*(1), which keeps only the last
	128 KiB of a line.

*--pid* _PID_
	Record the environment, the limits and the software of this process, not the caller's.

@include source-options@

*-J*, *--json*
	Changes nothing: a snapshot is always JSON.

*-h*, *--help*
	Show a summary of the options.

*-V*, *--version*
	Show the version.

# EXIT STATUS

@include exit-status@

# FILES

_share/rdmainfo/rdmainfo.schema.json_, under the installation's prefix
	The JSON Schema of snapshots, and of every command's JSON.

# EXAMPLES

Look at a node from somewhere else:

	ssh node1 rdmainfo snapshot >node1.json++
rdmainfo check --from node1.json

# SEE ALSO

*rdmainfo*(1), *rdmainfo-diff*(1), *rdmainfo-check*(1)
