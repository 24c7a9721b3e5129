rdmainfo-predict(1)

# NAME

rdmainfo-predict - say which ports and GIDs NCCL and UCX will choose

# SYNOPSIS

*rdmainfo predict* [_OPTION_]... [_DEVICE_[:_PORT_]]...

# DESCRIPTION

For each library and port, says whether the port will be used, with which GID and P_Key index and
which route to GPU memory, or else why not. It then prints the settings in force, and a value for
*NCCL_IB_HCA* and *UCX_NET_DEVICES* that takes exactly the ports of the compute fabric.

Neither library is run. The output names the releases whose rules it follows. A network plugin for
NCCL, as in HPC-X or for EFA, may choose otherwise. Of the dma-buf route, only the adapter's half is
probed; the GPU's driver must support it too.

With *--sysroot*, devices are taken to open, and the variables are the caller's. With *--from*, they
are the snapshot's, and a line on stderr says so if the caller has set any.

# OPTIONS

*-e*, *--export*
	Print only the shell commands that set the two variables. Fails if no port is usable.
	Ports that are left out as unreadable, or as down beside a GPU, are named on stderr.

*--pid* _PID_
	Use the environment, files and device nodes of this process.

@include device-options@

@include source-options@

@include output-options@

# COLUMNS

@columns@

# FILES

The environment wins over all files, and an earlier file here over a later one.

NCCL
	*$NCCL_CONF_FILE*, or else _.nccl.conf_ in the user's home; _/etc/nccl.conf_.

UCX
	_ucx.conf_ in the working directory, *$UCX_CONFIG_DIR*, *$HOME* and _/etc/ucx_. The file below
	UCX's own prefix, and sections for a certain CPU or product, are not read.

# EXIT STATUS

@include exit-status@

# EXAMPLES

Set both variables in a job script:

```
eval "$(rdmainfo predict --export)"
```

# SEE ALSO

*rdmainfo*(1), *rdmainfo-check*(1), *rdmainfo-gids*(1), *rdmainfo-topology*(1)
