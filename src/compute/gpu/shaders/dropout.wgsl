struct Settings {
    count: u32,
    salt: u32,
    threshold: u32,
    scale: f32,
    run_bits: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

// MurmurHash3's finaliser, as on the CPU.
fn hash(key: u32) -> u32 {
    var x = (key ^ (key >> 16u)) * 0x85ebca6bu;
    x = (x ^ (x >> 13u)) * 0xc2b2ae35u;
    return x ^ (x >> 16u);
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    if index < settings.count {
        let kept = hash(hash(this_step.seed + settings.salt) + (index >> settings.run_bits)) >= settings.threshold;
        output[index] = input[index] * select(0.0, settings.scale, kept);
    }
}
