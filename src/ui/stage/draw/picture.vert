#version 300 es
// A rectangle, as a strip of four corners. Lengths are in the frame's pixels.

uniform vec2 frame_size;
uniform vec2 corner;
uniform vec2 size;
out vec2 within;

void main() {
    within = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(((corner + within * size) / frame_size - 0.5) * vec2(2, -2), 0, 1);
}
