// SPDX-License-Identifier: MIT
#version 460

layout(constant_id = 0) const float scale = 1;

#if defined(comp)
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { uint count; };
shared float values[200];
void main()
{
   for (uint i = 0; i < count; i++) {
      values[gl_LocalInvocationIndex] = scale * values[gl_LocalInvocationIndex + i];
      barrier();
   }
}
#elif defined(vert)
layout(location = 0) in float x;
void main() { gl_Position = vec4(x * scale, 0, 0, 1); }
#elif defined(tesc)
layout(vertices = 3) out;
void main()
{
   gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
   gl_TessLevelInner[0] = gl_TessLevelOuter[gl_InvocationID] = scale;
}
#elif defined(tese)
layout(triangles) in;
void main() { gl_Position = gl_in[0].gl_Position * gl_TessCoord.x * scale; }
#elif defined(geom)
layout(triangles) in;
layout(points, max_vertices = 1) out;
void main()
{
   gl_Position = gl_in[1].gl_Position * scale;
   EmitVertex();
}
#elif defined(frag)
void main()
{
   if (gl_FragCoord.x > scale)
      discard;
}
#endif
