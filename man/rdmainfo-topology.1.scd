rdmainfo-topology(1)

# NAME

rdmainfo-topology - draw the tree of NUMA nodes, PCIe switches, adapters and GPUs

# SYNOPSIS

*rdmainfo topology* [_OPTION_]... [_DEVICE_[:_PORT_]]...

# DESCRIPTION

Draws the tree from sysfs, with the speed and width of each PCIe link beside its maximum. It needs no
GPU driver. GPUs are numbered in the order of their PCI addresses. An idle GPU slows its link down,
which is no fault. An InfiniBand adapter with no RDMA device goes by its PCI address.

With *--json*, *--raw* or *--sort* the rows are flat, and *PARENT* links them.

# OPTIONS

*-m*, *--matrix*
	Show the distance from each GPU to each adapter: *PIX* (one PCIe switch), *PXB* (several),
	*PHB* (a host bridge), *NODE* (two host bridges of one NUMA node) or *SYS* (two NUMA nodes).
	By default NCCL uses GPUDirect up to *PXB*. With *--json* or *-O* there is a row for each
	pair, which also has the distance as NCCL counts it.

@include device-options@

@include source-options@

@include output-options@

# COLUMNS

@columns@

# EXIT STATUS

@include exit-status@

# EXAMPLES

With the names of the parts:

```
rdmainfo topology -o +model
```

# SEE ALSO

*rdmainfo*(1), *rdmainfo-check*(1), *rdmainfo-predict*(1), *lspci*(8)
