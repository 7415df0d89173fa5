// The time that Node.js takes to start.
