// A tiled matrix product. A workgroup computes 64 x 64 outputs, 4 x 4 in each invocation, from
// slabs 16 deep that it stages in workgroup memory.
//
// The z dimension cuts the dot products into slices, which `add_slices.wgsl` then sums.

struct Settings {
    rows: u32,
    columns: u32,
    depth: u32,
    slice_depth: u32,
    left_transposed: u32,
    right_transposed: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> left: array<f32>;
@group(0) @binding(2) var<storage, read> right: array<f32>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;

const SLAB = 16u;

// Indexed by depth, then by four rows or columns. The 17th staggers the memory banks.
var<workgroup> left_slab: array<array<vec4f, 17>, SLAB>;
var<workgroup> right_slab: array<array<vec4f, 17>, SLAB>;

// Which depth (x) and which four rows or columns (y) of a slab an invocation fetches. Neighbouring
// invocations take neighbouring addresses.
fn share_of_slab(local: vec2u, depth_is_contiguous: bool) -> vec2u {
    return select(local.yx, local, depth_is_contiguous);
}

// Addresses of four neighbouring rows or columns at one depth, clamped into the matrix.
fn addresses(first: u32, size: u32, depth: u32, depth_is_contiguous: bool) -> vec4u {
    let four = min(first + vec4u(0u, 1u, 2u, 3u), vec4u(size - 1u));
    return select(depth * size + four, four * settings.depth + depth, depth_is_contiguous);
}

fn store(slice: u32, row: u32, column: u32, sums: vec4f) {
    if row < settings.rows {
        let start = (slice * settings.rows + row) * settings.columns + column;
        for (var j = 0u; j < 4u && column + j < settings.columns; j++) {
            output[start + j] = sums[j];
        }
    }
}

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let left_by_depth = settings.left_transposed == 0u;
    let right_by_depth = settings.right_transposed != 0u;
    let left_share = share_of_slab(local.xy, left_by_depth);
    let right_share = share_of_slab(local.xy, right_by_depth);
    let start = group.z * settings.slice_depth;
    let end = min(start + settings.slice_depth, settings.depth);

    var sums0 = vec4f();
    var sums1 = vec4f();
    var sums2 = vec4f();
    var sums3 = vec4f();
    for (var slab = start; slab < end; slab += SLAB) {
        var fetched_left = vec4f();
        if slab + left_share.x < end {
            let at = addresses(group.y * 64u + left_share.y * 4u, settings.rows, slab + left_share.x, left_by_depth);
            fetched_left = vec4f(left[at.x], left[at.y], left[at.z], left[at.w]);
        }
        var fetched_right = vec4f();
        if slab + right_share.x < end {
            let at = addresses(group.x * 64u + right_share.y * 4u, settings.columns, slab + right_share.x, right_by_depth);
            fetched_right = vec4f(right[at.x], right[at.y], right[at.z], right[at.w]);
        }
        left_slab[left_share.x][left_share.y] = fetched_left;
        right_slab[right_share.x][right_share.y] = fetched_right;
        workgroupBarrier();

        for (var k = 0u; k < SLAB; k++) {
            let a = left_slab[k][local.y];
            let b = right_slab[k][local.x];
            sums0 += a.x * b;
            sums1 += a.y * b;
            sums2 += a.z * b;
            sums3 += a.w * b;
        }
        workgroupBarrier();
    }

    let row = group.y * 64u + local.y * 4u;
    let column = group.x * 64u + local.x * 4u;
    store(group.z, row, column, sums0);
    store(group.z, row + 1u, column, sums1);
    store(group.z, row + 2u, column, sums2);
    store(group.z, row + 3u, column, sums3);
}
