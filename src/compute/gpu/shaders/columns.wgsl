// Put before the shaders that sum down columns. A workgroup takes 8 columns, and 32 invocations
// share the rows of each.

const COLUMNS = 8u;
const LANES = 32u;

var<workgroup> partial_sums: array<array<vec2f, COLUMNS>, LANES>;

// The sum of `part` over the invocations of one column, the same in each of them.
fn column_total(local: vec3u, part: vec2f) -> vec2f {
    partial_sums[local.y][local.x] = part;
    workgroupBarrier();
    var total = vec2f();
    for (var lane = 0u; lane < LANES; lane++) {
        total += partial_sums[lane][local.x];
    }
    workgroupBarrier();
    return total;
}

// No rows for an invocation past the last column, which must still reach every barrier.
fn rows_of(column: u32) -> u32 {
    return select(0u, settings.rows, column < settings.columns);
}
