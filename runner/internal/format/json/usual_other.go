//go:build !amd64 || purego

package json

const hasVectors = false

func (p *Parser) readUsual(root *object, at *member, i, row int, visit uint64, from stop) (*member, int, stop) {
	return p.readPortable(root, at, i, row, visit, from)
}
