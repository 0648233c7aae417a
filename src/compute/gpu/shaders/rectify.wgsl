struct Settings {
    count: u32,
    is_backward: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    if index < settings.count {
        let kept = select(input[index], output[index], settings.is_backward != 0u);
        output[index] = select(0.0, kept, input[index] > 0.0);
    }
}
