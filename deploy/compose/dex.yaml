issuer: http://localhost:5556
storage:
  type: memory
web:
  http: 0.0.0.0:5556
oauth2:
  skipApprovalScreen: true
staticClients:
  - id: portico
    name: Portico
    secret: trial-secret
    redirectURIs: [http://localhost:8080/auth/callback]
enablePasswordDB: true
# Both hashes are of "password".
staticPasswords:
  - {userID: shop-dev, username: shop-dev, email: shop-dev@example.com, hash: "$2b$10$Ez4J8JR.LDIQMZ3ndJExF.gU3I5mwim57sL/3XHfjBsfqiojKZD/a"}
  - {userID: platform-1, username: platform-1, email: platform-1@example.com, hash: "$2b$10$Ez4J8JR.LDIQMZ3ndJExF.gU3I5mwim57sL/3XHfjBsfqiojKZD/a"}
