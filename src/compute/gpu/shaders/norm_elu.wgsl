struct Settings {
    rows: u32,
    columns: u32,
    uses_batch: u32,
    momentum: f32,
    epsilon: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read> affine: array<f32>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;
@group(0) @binding(4) var<storage, read_write> running: array<f32>;
@group(0) @binding(5) var<storage, read_write> applied: array<f32>;

@compute @workgroup_size(COLUMNS, LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let rows = rows_of(id.x);
    let columns = settings.columns;
    let column = min(id.x, columns - 1u);
    let writes = local.y == 0u && rows > 0u;

    var mean: f32;
    var variance: f32;
    if settings.uses_batch != 0u {
        var sum = 0.0;
        for (var row = local.y; row < rows; row += LANES) {
            sum += input[row * columns + column];
        }
        mean = column_total(local, vec2f(sum)).x / f32(settings.rows);
        var squares = 0.0;
        for (var row = local.y; row < rows; row += LANES) {
            let centred = input[row * columns + column] - mean;
            squares += centred * centred;
        }
        variance = column_total(local, vec2f(squares)).x / f32(settings.rows);
        if writes {
            running[column] = mix(mean, running[column], settings.momentum);
            running[columns + column] = mix(variance, running[columns + column], settings.momentum);
        }
    } else {
        mean = running[column];
        variance = running[columns + column];
    }

    let reciprocal_sd = inverseSqrt(variance + settings.epsilon);
    if writes {
        applied[column] = mean;
        applied[columns + column] = reciprocal_sd;
    }
    let scale = affine[column] * reciprocal_sd;
    let shift = affine[columns + column];
    for (var row = local.y; row < rows; row += LANES) {
        let x = (input[row * columns + column] - mean) * scale + shift;
        output[row * columns + column] = select(x, exp(min(x, 0.0)) - 1.0, x < 0.0);
    }
}
