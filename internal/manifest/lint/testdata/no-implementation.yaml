# provider: none
apiVersion: v1
kind: Service
metadata: {name: game}
spec:
  type: LoadBalancer # error no-load-balancer: NodePort, MetalLB, pending
  ports: [{port: 7777, protocol: UDP}]
