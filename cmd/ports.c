// SPDX-License-Identifier: BSD-2-Clause
#include "common/cli.h"

static const struct command command = {
	.name = "ports",
	.shared = CLI_LISTING,
	.view = { RDMAINFO_PORT,
		  .table = "device,port,state,phys_state,link_layer,rate_mbps,lid,sm_lid,netdev",
		  .json = "device,port,state,phys_state,link_layer,rate_mbps,lid,sm_lid,netdev" },
};

int main(int argc, char **argv)
{
	return cli_main(&command, argc, argv);
}
