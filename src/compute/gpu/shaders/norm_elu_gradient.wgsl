struct Settings {
    rows: u32,
    columns: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read> output: array<f32>;
@group(0) @binding(3) var<storage, read> affine: array<f32>;
@group(0) @binding(4) var<storage, read> applied: array<f32>;
@group(0) @binding(5) var<storage, read_write> gradient: array<f32>;
@group(0) @binding(6) var<storage, read_write> affine_gradient: array<f32>;

// Below zero, ELU's slope is its value plus one.
fn before_elu(index: u32) -> f32 {
    return gradient[index] * (min(output[index], 0.0) + 1.0);
}

@compute @workgroup_size(COLUMNS, LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let rows = rows_of(id.x);
    let columns = settings.columns;
    let column = min(id.x, columns - 1u);
    let mean = applied[column];
    let reciprocal_sd = applied[columns + column];

    var sums = vec2f();
    for (var row = local.y; row < rows; row += LANES) {
        let index = row * columns + column;
        sums += before_elu(index) * vec2f((input[index] - mean) * reciprocal_sd, 1.0);
    }
    let of_affine = column_total(local, sums);
    if local.y == 0u && rows > 0u {
        affine_gradient[column] = of_affine.x;
        affine_gradient[columns + column] = of_affine.y;
    }

    let means = of_affine / f32(settings.rows);
    let gain = affine[column] * reciprocal_sd;
    for (var row = local.y; row < rows; row += LANES) {
        let index = row * columns + column;
        gradient[index] = gain * (before_elu(index) - means.y - means.x * (input[index] - mean) * reciprocal_sd);
    }
}
