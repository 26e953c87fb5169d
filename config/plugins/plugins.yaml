plugins:
  - name: puppet-enc
    config:
      directory: /etc/capstan/enc

# The parameters that become labels of the Machine, and tags of the VM.
publish:
  labels: []
  tags: []
