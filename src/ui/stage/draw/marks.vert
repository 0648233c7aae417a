#version 300 es
// A triangle around each mark. Points would be simpler, but devices limit their size and some drop
// those whose centre is out of view.

uniform highp sampler2D centres;
uniform mediump sampler2D colours;
uniform vec2 frame_centre;
uniform vec2 frame_size;
uniform float zoom;
uniform float radius;
uniform int slices;
flat out int mark;
flat out vec3 plain;
// From the mark's centre, in pixels.
out vec2 offset;

const vec2 CORNERS[3] = vec2[](vec2(0, -2), vec2(1.7321, 1), vec2(-1.7321, 1));

// Lists lie in rows of 2,048.
ivec2 cell(int index) {
    return ivec2(index & 2047, index >> 11);
}

void main() {
    mark = gl_VertexID / 3;
    plain = texelFetch(colours, cell(slices == 0 ? mark : 0), 0).rgb;
    offset = CORNERS[gl_VertexID % 3] * (radius + 0.5);
    vec2 at = (texelFetch(centres, cell(mark), 0).xy - frame_centre) * zoom + offset;
    gl_Position = vec4(at / frame_size * vec2(2, -2), 0, 1);
}
