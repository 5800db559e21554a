package idp

import "slices"

// User is an account. Its name is its subject, and the start of its e-mail address.
type User struct {
	Name   string
	Groups []string
	// Unverified marks the e-mail address as not verified.
	Unverified bool
}

// Email returns the user's address.
func (u User) Email() string { return u.Name + "@example.com" }

// DemoUsers returns the accounts that every provider starts with.
func DemoUsers() []User {
	return []User{
		{Name: "shop-dev", Groups: []string{"shop"}},
		{Name: "blog-dev", Groups: []string{"blog"}},
		{Name: "platform-1", Groups: []string{"platform", "shop"}},
		{Name: "platform-2", Groups: []string{"platform", "shop"}},
	}
}

// SetUser adds an account, or replaces the one of that name.
func (p *Provider) SetUser(u User) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users = append(p.without(u.Name), u)
}

// RemoveUser deletes an account, so that its refresh tokens are refused.
func (p *Provider) RemoveUser(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users = p.without(name)
}

func (p *Provider) without(name string) []User {
	return slices.DeleteFunc(p.users, func(u User) bool { return u.Name == name })
}

func (p *Provider) user(name string) (User, bool) {
	if i := slices.IndexFunc(p.users, func(u User) bool { return u.Name == name }); i >= 0 {
		return p.users[i], true
	}
	return User{}, false
}
