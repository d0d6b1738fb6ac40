# The configuration with which icx-flops.rec was recorded.
collectors: {cgroup: true, flops: {enabled: true, granularity: cgroup}}
