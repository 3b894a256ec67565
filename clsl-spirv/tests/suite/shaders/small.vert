#version 460
void main() {
    gl_PointSize = sqrt(2.5 * gl_VertexIndex);
}
