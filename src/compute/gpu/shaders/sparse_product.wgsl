// An invocation computes one output. Its neighbours read the same row, and neighbouring values on the right.

struct Settings {
    count: u32,
    columns: u32,
    adds: u32,
}

struct NonZero {
    column: u32,
    value: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> starts: array<u32>;
@group(0) @binding(2) var<storage, read> left: array<NonZero>;
@group(0) @binding(3) var<storage, read> right: array<f32>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    if index >= settings.count {
        return;
    }
    let row = index / settings.columns;
    let column = index % settings.columns;
    let end = starts[row + 1u];
    var sum = select(0.0, output[index], settings.adds != 0u);
    for (var place = starts[row]; place < end; place++) {
        let term = left[place];
        sum += term.value * right[term.column * settings.columns + column];
    }
    output[index] = sum;
}
