struct Settings {
    rows: u32,
    columns: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(COLUMNS, LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let column = id.x;
    var sum = 0.0;
    for (var row = local.y; row < rows_of(column); row += LANES) {
        sum += input[row * settings.columns + column];
    }
    let total = column_total(local, vec2f(sum)).x;
    if local.y == 0u && column < settings.columns {
        output[column] = total;
    }
}
