// The large frame asks for stack probes, and the triple has versions.
pub const panic = @import("std").debug.no_panic;

extern fn printf(format: [*:0]const u8, ...) c_int;

fn sum(items: []const u32) error{Empty}!u32 {
    if (items.len == 0) return error.Empty;
    var total: u32 = 0;
    for (items) |item| total += item;
    return total;
}

export fn main() c_int {
    var items: [20000]u32 = undefined;
    for (&items, 0..) |*item, index| item.* = @intCast(index);
    _ = printf("%u %u\n", sum(items[3..10]) catch 0, sum(items[0..0]) catch 7);
    return 0;
}
