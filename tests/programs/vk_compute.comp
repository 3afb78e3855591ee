// SPDX-License-Identifier: MIT
#version 450

layout(local_size_x = 64) in;

void main()
{
}
