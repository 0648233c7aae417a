// Finishes a product: sums its slices in a fixed order, onto a bias or the output's own values.

struct Settings {
    count: u32,
    columns: u32,
    slices: u32,
    adds_bias: u32,
    adds_output: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> slices: array<f32>;
@group(0) @binding(2) var<storage, read> bias: array<f32>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    if index >= settings.count {
        return;
    }
    var sum = 0.0;
    if settings.adds_bias != 0u {
        sum = bias[index % settings.columns];
    } else if settings.adds_output != 0u {
        sum = output[index];
    }
    for (var slice = 0u; slice < settings.slices; slice++) {
        sum += slices[slice * settings.count + index];
    }
    output[index] = sum;
}
