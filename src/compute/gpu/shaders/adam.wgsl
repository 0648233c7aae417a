struct Settings {
    count: u32,
    rate: f32,
    mean_decay: f32,
    square_decay: f32,
    epsilon: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> gradient: array<f32>;
@group(0) @binding(2) var<storage, read_write> values: array<f32>;
@group(0) @binding(3) var<storage, read_write> means: array<f32>;
@group(0) @binding(4) var<storage, read_write> squares: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = flat_index(id, workgroups);
    if index < settings.count {
        let g = gradient[index];
        let mean = settings.mean_decay * means[index] + (1.0 - settings.mean_decay) * g;
        let square = settings.square_decay * squares[index] + (1.0 - settings.square_decay) * g * g;
        means[index] = mean;
        squares[index] = square;
        values[index] -= settings.rate * this_step.adam_correction * mean / (sqrt(square) + settings.epsilon);
    }
}
