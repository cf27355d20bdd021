also_count: [call, default, swap, return]
