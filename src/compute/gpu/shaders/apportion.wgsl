// A workgroup takes one row. Its invocations first take a count each, then a component each.

struct Settings {
    rows: u32,
    components: u32,
    least_mean: f32,
}

struct NonZero {
    column: u32,
    value: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> starts: array<u32>;
@group(0) @binding(2) var<storage, read> counts: array<NonZero>;
@group(0) @binding(3) var<storage, read> rows: array<f32>;
@group(0) @binding(4) var<storage, read> columns: array<f32>;
@group(0) @binding(5) var<storage, read_write> output: array<f32>;

const LANES = 64u;

var<workgroup> ratios: array<NonZero, LANES>;

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let row = id.y * workgroups.x + id.x;
    if row >= settings.rows {
        return;
    }
    let width = settings.components;
    let end = starts[row + 1u];
    for (var component = lane; component < width; component += LANES) {
        output[row * width + component] = 0.0;
    }
    for (var first = starts[row]; first < end; first += LANES) {
        if first + lane < end {
            let count = counts[first + lane];
            var mean = settings.least_mean;
            for (var component = 0u; component < width; component++) {
                mean += rows[row * width + component] * columns[count.column * width + component];
            }
            ratios[lane] = NonZero(count.column, count.value / mean);
        }
        workgroupBarrier();
        for (var component = lane; component < width; component += LANES) {
            var sum = 0.0;
            for (var place = 0u; place < min(LANES, end - first); place++) {
                sum += ratios[place].value * columns[ratios[place].column * width + component];
            }
            output[row * width + component] += sum * rows[row * width + component];
        }
        workgroupBarrier();
    }
}
