// SPDX-License-Identifier: BSD-2-Clause
/*
 * Makes a Soft-RoCE device claim what it lacks: every capability flag, offloads, an InfiniBand
 * link. Each limit gets a number of its own, so that a swapped pair of fields shows.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <string.h>

static struct verbs_context real;

static int query_device(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
			struct ibv_device_attr_ex *attr, size_t size)
{
	int error = real.query_device_ex(context, input, attr, size);
	struct ibv_device_attr *basic = &attr->orig_attr;
	const uint32_t qp_types = 1 << IBV_QPT_UD | 1 << IBV_QPT_RAW_PACKET | 1 << IBV_QPT_UC;
	int number = 100;

	if (error || size < sizeof(*attr))
		return error;
	for (int *limit = &basic->max_qp; limit <= &basic->max_srq_sge; limit++)
		*limit = number++;
	basic->device_cap_flags = UINT32_MAX;
	basic->atomic_cap = IBV_ATOMIC_GLOB;
	basic->hw_ver = 0xab;
	strcpy(basic->fw_ver, "28.41.1000");
	attr->odp_caps = (struct ibv_odp_caps){ 0x13, { 0x13f, 0x2, 0x1 } };
	attr->xrc_odp_caps = 0x2d;
	attr->completion_timestamp_mask = INT64_MAX;
	attr->hca_core_clock = 156250;
	attr->device_cap_flags_ex = UINT64_C(0x3f) << 32 | UINT32_MAX;
	attr->tso_caps = (struct ibv_tso_caps){ 262144, qp_types };
	attr->rss_caps = (struct ibv_rss_caps){ qp_types, 201, 202, 0x800000ff, 1 };
	attr->max_wq_type_rq = 203;
	attr->packet_pacing_caps = (struct ibv_packet_pacing_caps){ 204, 205, qp_types };
	attr->raw_packet_caps = 0xf;
	attr->tm_caps = (struct ibv_tm_caps){ 206, 207, IBV_TM_CAP_RC, 208, 209 };
	attr->cq_mod_caps = (struct ibv_cq_moderation_caps){ 210, 211 };
	attr->max_dm_size = 131072;
	return 0;
}

static int query_port(struct ibv_context *context, uint8_t number, struct ibv_port_attr *attr,
		      size_t size)
{
	int error = real.query_port(context, number, attr, size);

	attr->link_layer = IBV_LINK_LAYER_INFINIBAND;
	attr->lid = 301;
	attr->sm_lid = 302;
	attr->lmc = 3;
	attr->sm_sl = 4;
	attr->max_vl_num = 5;
	attr->subnet_timeout = 18;
	attr->bad_pkey_cntr = 303;
	attr->qkey_viol_cntr = 304;
	attr->port_cap_flags2 = 0x32;
	attr->active_width = 16;
	attr->active_speed = 64;
	return error;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	__typeof__(ibv_open_device) *open_device =
		dlvsym(RTLD_NEXT, "ibv_open_device", "IBVERBS_1.1");
	struct ibv_context *context = open_device(device);
	struct verbs_context *operations = context ? verbs_get_ctx(context) : NULL;

	if (operations) {
		real = *operations;
		operations->query_device_ex = query_device;
		operations->query_port = query_port;
	}
	return context;
}
