defaults:
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

net: ??? # a network file
to: ??? # a name that ends in .onnx or .h

hydra:
  output_subdir: null
  run:
    dir: .
  help:
    template: |
      Write a network as an ONNX model, or as a self-contained C header.

        plyground export net=net.safetensors to=net.onnx
        plyground export net=net.safetensors to=net.h

      Settings, with their values for this command line
      $CONFIG
