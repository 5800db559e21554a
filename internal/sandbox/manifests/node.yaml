apiVersion: v1
kind: Node
metadata:
  name: local
status:
  addresses: [{type: InternalIP, address: 127.0.0.1}]
  conditions: [{type: Ready, status: "True"}]
